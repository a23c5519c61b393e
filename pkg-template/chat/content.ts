// Between the content of messages and the forms that chat clients keep it in.

import type { Part } from "../types/messages.js";
import { JsonAllowance } from "./json-allowance.js";

export type FilePart = Exclude<Part, { type: "text" }>;

export function filePart(mediaType: string, source: Pick<FilePart, "data" | "url" | "name">): FilePart {
  return { type: mediaType.startsWith("image/") ? "image" : "file", mediaType, ...source };
}

/** Its own address, or else a data URL. */
export function urlOf({ mediaType, url, data }: FilePart): string {
  return url ?? `data:${mediaType};base64,${data}`;
}

export function toParts(content: string | Part[]): Part[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

/** One text is a string, as hooks and adapters mostly meet it. */
export function fromParts(parts: Part[]): string | Part[] {
  const [first] = parts;
  return parts.length === 1 && first?.type === "text" ? first.text : parts;
}

export function textOf(parts: Part[]): string {
  return parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}

export function filesOf(parts: Part[]): FilePart[] {
  return parts.filter((part) => part.type !== "text");
}

/** A string is itself, and anything else its JSON, as a model gets them. */
export function toText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value ?? null);
}

/** The reverse of `toText`. Text that JavaScript would not give back as it is stays text. */
export function fromText(text: string, allowance = new JsonAllowance()): unknown {
  try {
    const value = allowance.parse(text);
    return toText(value) === text ? value : text;
  } catch {
    return text;
  }
}

/** A model's arguments, which stay text unless they are JSON within the allowance. */
export function readArgs(text: string, allowance = new JsonAllowance()): unknown {
  try {
    return allowance.parse(text || "{}");
  } catch {
    return text;
  }
}
