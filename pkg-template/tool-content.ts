import type { Part } from "./types/messages.js";

// A symbol, so that no JSON which a tool passes along can pose as an image.
const BRAND = Symbol.for("agentfold.toolContent");

/** What `toolContent` gives. A plain object of this shape is sent as JSON. */
export interface ToolContent {
  readonly parts: Part[];
}

/** Returned from a tool, gives the model images or files instead of JSON. */
export function toolContent(parts: Part[]): ToolContent {
  return { parts, [BRAND]: true } as ToolContent;
}

export function isToolContent(value: unknown): value is ToolContent {
  return typeof value === "object" && value !== null && BRAND in value;
}
