// Turns messages into a prompt.

import { type FilePart, textOf, toParts } from "../../chat/content.js";
import { shownAsUsers } from "../../convert/made-files.js";
import { AgentError } from "../../errors.js";
import type { Message, Part, ToolMessage } from "../../types/messages.js";
import { legalName, replay, unplacedImages } from "./layout.js";
import { wholeCalls, withoutHalves } from "./pairing.js";
import { isSignedThinking, Prefix } from "./prefix.js";
import type { PromptMessage, PromptPart, Version } from "./specification.js";

/** `isStored` is false if the provider has been told not to keep its replies. */
export function toPrompt(messages: Message[], tools: unknown[], version: Version, isStored: boolean) {
  const prompt: PromptMessage[] = [];
  const prefix = new Prefix(tools, prompt);
  const toolNames = new Map<string, string>();
  const providerCalls = wholeCalls(messages);
  const madeImages: Part[] = [];
  for (const [index, message] of messages.entries()) {
    switch (message.role) {
      case "system":
        prompt.push({ role: "system", content: textOf(toParts(message.content)) });
        break;
      case "user": {
        const parts = toParts(message.content).filter((part) => part.type !== "text" || part.text.trim());
        addTurn(
          prompt,
          "user",
          parts.map((part) => userPart(part, version)),
        );
        break;
      }
      case "assistant": {
        for (const { id, name } of message.toolCalls ?? []) toolNames.set(id, legalName(name));
        const parts = withoutHalves(replay(message, prefix, version), providerCalls);
        // Anthropic refuses a turn that ends in thinking, as one that was cut can.
        while (parts.slice(-1).some(isSignedThinking)) parts.pop();
        addTurn(prompt, "assistant", parts);
        madeImages.push(...unplacedImages(message, isStored));
        break;
      }
      case "tool": {
        const { toolCallId } = message;
        const toolName = toolNames.get(toolCallId);
        addResult(prompt, { type: "tool-result", toolCallId, toolName, output: toOutput(message, version) });
        break;
      }
    }
    // Nothing may stand between a reply and its results.
    if (messages[index + 1]?.role !== "tool") {
      const shown = shownAsUsers(madeImages.splice(0)).map((part) => userPart(part, version));
      addTurn(prompt, "user", shown);
    }
  }
  return { prompt, prefix };
}

/** Providers refuse an empty turn. */
function addTurn(prompt: PromptMessage[], role: PromptMessage["role"], content: PromptPart[]): void {
  if (content.length > 0) prompt.push({ role, content });
}

/** The results of a turn share one message, as they do in the AI SDK. */
function addResult(prompt: PromptMessage[], result: PromptPart): void {
  const last = prompt.at(-1);
  if (last?.role === "tool" && Array.isArray(last.content)) last.content.push(result);
  else prompt.push({ role: "tool", content: [result] });
}

function toOutput({ content, isError }: ToolMessage, version: Version): object {
  const parts = toParts(content);
  if (isError) return { type: "error-text", value: textOf(parts) };
  if (parts.every((part) => part.type === "text")) return { type: "text", value: textOf(parts) };
  return { type: "content", value: parts.map((part) => resultPart(part, version)) };
}

function userPart(part: Part, version: Version): PromptPart {
  return part.type === "text" ? part : promptFile(part, version);
}

function resultPart(part: Part, version: Version): PromptPart {
  if (part.type === "text") return part;
  const { type, mediaType, data, url, name: filename } = part;
  switch (version) {
    case "v2":
      // This version has no place for a URL but text.
      return url ? { type: "text", text: url } : { type: "media", mediaType, data };
    case "v3":
      return url
        ? { type: `${type}-url`, mediaType, url }
        : { type: `${type}-data`, mediaType, data, filename };
    case "v4":
      return promptFile(part, version);
  }
}

function promptFile({ mediaType, data, url, name: filename }: FilePart, version: Version): PromptPart {
  const file = { type: "file", mediaType, filename };
  if (version !== "v4") return { ...file, data: url ? parseUrl(url) : data };
  return {
    ...file,
    data: url ? { type: "url", url: parseUrl(url), originalUrl: url } : { type: "data", data },
  };
}

function parseUrl(url: string): URL {
  try {
    return new URL(url);
  } catch {
    throw new AgentError("bad_request", "the url of an image or a file must be absolute");
  }
}
