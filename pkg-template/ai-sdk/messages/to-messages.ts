import { type FilePart, filesOf, fromText, textOf } from "../../chat/content.js";
import { malformed } from "../../chat/shape.js";
import {
  argumentsJson,
  checkOutgoing,
  isEmptyReply,
  outgoingFiles,
  outgoingParts,
} from "../../convert/outgoing.js";
import type { AssistantMessage, Message, Part, ToolMessage } from "../../types/messages.js";
import type { AiSdkMessage, Extras, Json, OutputPart, ReplyPart, ResultPart, UserPart } from "./types.js";

interface Options {
  /** The labels that may leave agentfold. A message with any other label throws `scope_violation`. */
  allowScopes?: readonly string[];
}

/**
 * Converts messages, such as `context.messages`, for AI SDK 7. `scopes`, `native` and `sources` are kept
 * in `providerOptions.agentfold`, where `fromModelMessages` finds them.
 */
export function toModelMessages(messages: readonly Message[], options: Options = {}): AiSdkMessage[] {
  checkOutgoing(messages, options.allowScopes);
  const converted: AiSdkMessage[] = [];
  const toolNames = new Map<string, string>();
  for (const [index, message] of messages.entries()) {
    const path = `messages[${index}]`;
    const extras = extrasOf(message);
    switch (message.role) {
      case "system":
        converted.push({ role: "system", content: textOf(outgoingParts(message.content, path)), ...extras });
        break;
      case "user":
        converted.push({ role: "user", content: writeUserContent(message.content, path), ...extras });
        break;
      case "assistant": {
        for (const { id, name } of message.toolCalls ?? []) toolNames.set(id, name);
        const files = outgoingFiles(message, path);
        if (files.length > 0 || !isEmptyReply(message))
          converted.push({ role: "assistant", content: writeReply(message, files), ...extras });
        break;
      }
      case "tool": {
        const result = { ...writeResult(message, toolNames, path), ...extras };
        const last = converted.at(-1);
        if (last?.role === "tool") last.content.push(result);
        else converted.push({ role: "tool", content: [result] });
        break;
      }
    }
  }
  return converted;
}

function extrasOf(message: Message): Extras {
  const agentfold: Record<string, Json> = {};
  if (message.scopes?.length) agentfold.scopes = [...message.scopes];
  if (message.role === "assistant" && message.native != null) agentfold.native = message.native as Json;
  if (message.role === "assistant" && message.sources?.length) agentfold.sources = message.sources as Json;
  return Object.keys(agentfold).length > 0 ? { providerOptions: { agentfold } } : {};
}

function writeUserContent(content: string | Part[], path: string): string | UserPart[] {
  if (typeof content === "string") return content;
  return outgoingParts(content, path).map((part) => (part.type === "text" ? part : writeFile(part)));
}

function writeFile(file: FilePart): UserPart {
  return { ...describeFile(file), data: file.url ?? String(file.data) };
}

function writeReply(message: AssistantMessage, files: FilePart[]): string | ReplyPart[] {
  const { content, reasoning, toolCalls = [] } = message;
  if (!reasoning && toolCalls.length === 0 && files.length === 0) return content;
  const parts: ReplyPart[] = [];
  if (reasoning) parts.push({ type: "reasoning", text: reasoning });
  // Anthropic refuses text that is only white space.
  if (content?.trim()) parts.push({ type: "text", text: content });
  parts.push(...files.map(writeFile));
  for (const { id, name, args } of toolCalls) {
    parts.push({ type: "tool-call", toolCallId: id, toolName: name, input: JSON.parse(argumentsJson(args)) });
  }
  return parts;
}

function writeResult(message: ToolMessage, toolNames: Map<string, string>, path: string): ResultPart {
  const { toolCallId } = message;
  const toolName = toolNames.get(toolCallId);
  if (toolName === undefined) {
    throw malformed(
      `${path}.toolCallId`,
      "the id of an earlier call, since the AI SDK needs the tool's name",
    );
  }
  return { type: "tool-result", toolCallId, toolName, output: writeOutput(message, path) };
}

function writeOutput({ content, isError }: ToolMessage, path: string): ResultPart["output"] {
  const parts = outgoingParts(content, path);
  if (!isError && filesOf(parts).length > 0) {
    const value = parts.map((part, index) => writeOutputPart(part, `${path}.content[${index}]`));
    return { type: "content", value };
  }
  const text = textOf(parts);
  const value = fromText(text);
  const isJson = typeof value === "object" && value !== null;
  if (isJson) return { type: isError ? "error-json" : "json", value: value as Json };
  return { type: isError ? "error-text" : "text", value: text };
}

function writeOutputPart(part: Part, path: string): OutputPart {
  if (part.type === "text") return part;
  const { url, data } = part;
  if (url === undefined) return { ...describeFile(part), data: { type: "data", data: String(data) } };
  try {
    return { ...describeFile(part), data: { type: "url", url: new URL(url) } };
  } catch {
    throw malformed(`${path}.url`, "a valid URL");
  }
}

function describeFile({ mediaType, name }: FilePart) {
  return { type: "file" as const, mediaType, ...(name === undefined ? {} : { filename: name }) };
}
