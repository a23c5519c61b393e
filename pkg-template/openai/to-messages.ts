import { fromBase64 } from "../base64.js";
import { type FilePart, filesOf, textOf, urlOf } from "../chat/content.js";
import { shownAsUsers } from "../convert/made-files.js";
import {
  argumentsJson,
  checkOutgoing,
  isEmptyReply,
  outgoingFiles,
  outgoingParts,
} from "../convert/outgoing.js";
import { AgentError } from "../errors.js";
import type { AssistantMessage, Message, Part } from "../types/messages.js";
import type { OpenAIMessage, OpenAIPart, OpenAIReply } from "./types.js";

interface Options {
  /** The labels that may leave agentfold. A message with any other label throws `scope_violation`. */
  allowScopes?: readonly string[];
  /** The field to write a reply's reasoning in. Default: none, since some servers refuse both fields. */
  reasoningField?: "reasoning_content" | "reasoning";
}

const REASONING_FIELDS = [undefined, "reasoning_content", "reasoning"];

const AUDIO_FORMATS = new Map<string, "wav" | "mp3">([
  ["audio/wav", "wav"],
  ["audio/mpeg", "mp3"],
  ["audio/mp3", "mp3"],
]);

/**
 * Converts messages, such as `context.messages`, for OpenAI's Chat Completions API. That form has no place
 * for `scopes`, `isError`, `native` or `sources`.
 */
export function toOpenAIMessages(messages: readonly Message[], options: Options = {}): OpenAIMessage[] {
  const { allowScopes, reasoningField } = options;
  if (!REASONING_FIELDS.includes(reasoningField)) {
    throw new AgentError("invalid_config", 'reasoningField must be "reasoning_content" or "reasoning"');
  }
  checkOutgoing(messages, allowScopes);

  const converted: OpenAIMessage[] = [];
  const resultFiles: Part[] = [];
  const madeFiles: Part[] = [];
  for (const [index, message] of messages.entries()) {
    const path = `messages[${index}]`;
    if (message.role === "assistant") {
      if (!isEmptyReply(message)) converted.push(writeReply(message, reasoningField));
      madeFiles.push(...outgoingFiles(message, path));
    } else if (message.role === "tool") {
      const parts = outgoingParts(message.content, path);
      converted.push({ role: "tool", tool_call_id: message.toolCallId, content: textOf(parts) });
      resultFiles.push(...filesOf(parts));
    } else {
      const parts = outgoingParts(message.content, path);
      converted.push(message.role === "user" ? writeUser(parts) : { role: "system", content: textOf(parts) });
    }
    // Only a user's message holds files, and nothing may stand between a reply and its results.
    if (messages[index + 1]?.role === "tool") continue;
    for (const parts of [resultFiles.splice(0), shownAsUsers(madeFiles.splice(0))]) {
      if (parts.length > 0) converted.push(writeUser(parts));
    }
  }
  return converted;
}

function writeReply(message: AssistantMessage, reasoningField: Options["reasoningField"]): OpenAIReply {
  const { content, toolCalls, reasoning } = message;
  const reply: OpenAIReply = { role: "assistant", content: content || null };
  if (reasoningField && reasoning) reply[reasoningField] = reasoning;
  if (toolCalls?.length) {
    reply.tool_calls = toolCalls.map(({ id, name, args }) => ({
      id,
      type: "function",
      function: { name, arguments: argumentsJson(args) },
    }));
  }
  return reply;
}

/** Some servers take no list of parts, so text alone is a string. */
function writeUser(parts: Part[]): OpenAIMessage {
  if (filesOf(parts).length === 0) return { role: "user", content: textOf(parts) };
  return { role: "user", content: parts.map((part) => (part.type === "text" ? part : writeFile(part))) };
}

function writeFile(file: FilePart): OpenAIPart {
  const { type, mediaType, data } = file;
  const url = urlOf(file);
  if (type === "image") return { type: "image_url", image_url: { url } };
  if (typeof data === "string") {
    const format = AUDIO_FORMATS.get(mediaType);
    if (format) return { type: "input_audio", input_audio: { data, format } };
    // OpenAI takes only a PDF as a `file`.
    if (/^(text\/|application\/json$)/.test(mediaType)) return { type: "text", text: decodeText(data) };
  }
  // OpenAI needs a name, and tells a file's kind by its ending.
  const filename = file.name ?? `file.${mediaType.split("/")[1]}`;
  return { type: "file", file: { filename, file_data: url } };
}

function decodeText(base64: string): string {
  return new TextDecoder().decode(fromBase64(base64));
}
