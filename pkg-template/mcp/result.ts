// Turns the result of an MCP call into what a tool returns.

import { toolContent } from "../tool-content.js";
import type { Part } from "../types/messages.js";
import { withoutKeys } from "./failure.js";

interface McpResult {
  content?: Block[];
  structuredContent?: unknown;
  isError?: boolean;
}

type Block =
  | { type: "text"; text: string }
  | { type: "image" | "audio"; data: string; mimeType: string }
  | { type: "resource"; resource: Resource }
  | { type: "resource_link"; uri: string };

type Resource = { uri: string; mimeType?: string } & ({ text: string } | { blob: string });

/** A file of another type would have the provider refuse every later request of the conversation. */
const READABLE_TYPES = /^(image\/(png|jpeg|gif|webp)$|audio\/|text\/|application\/(pdf|json)$)/;

/** Throws an error result, since that is how a tool reports one. */
export function readResult({ content = [], structuredContent, isError }: McpResult, client: object): unknown {
  let parts = content.map(toPart);
  if (structuredContent !== undefined) {
    const json = JSON.stringify(structuredContent);
    const copies = [structuredContent, ...Object.values(Object(structuredContent))].map((value) =>
      JSON.stringify(value),
    );
    parts = parts.filter((part) => part.type !== "text" || !repeats(part.text, copies));
    if (parts.length === 0 && !isError) return structuredContent;
    parts.push({ type: "text", text: json });
  }
  const texts = parts.filter((part) => part.type === "text").map((part) => part.text);
  const text = texts.join("\n");
  if (isError)
    throw new Error(withoutKeys(text, client) || "The tool failed, and its server gave no reason.");
  return texts.length === parts.length ? text : toolContent(parts);
}

function toPart(block: Block): Part {
  switch (block.type) {
    case "text":
      return { type: "text", text: block.text };
    case "image":
    case "audio":
      return mediaPart(block.data, block.mimeType);
    case "resource": {
      const { resource } = block;
      if ("text" in resource) return { type: "text", text: resource.text };
      return mediaPart(resource.blob, resource.mimeType, resource.uri);
    }
    default:
      return { type: "text", text: JSON.stringify(block) };
  }
}

function mediaPart(data: string, mediaType = "application/octet-stream", uri?: string): Part {
  if (data && READABLE_TYPES.test(mediaType)) {
    return { type: mediaType.startsWith("image/") ? "image" : "file", mediaType, data };
  }
  return { type: "text", text: JSON.stringify({ uri, mimeType: mediaType, omitted: true }) };
}

/** Servers send a structured result as text too, or wrap their text in one. The model needs it once. */
function repeats(text: string, copies: string[]): boolean {
  if (copies.includes(JSON.stringify(text))) return true;
  try {
    return copies.includes(JSON.stringify(JSON.parse(text)));
  } catch {
    return false;
  }
}
