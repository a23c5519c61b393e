import type { Part } from "./types/messages.js";

// A symbol, so that no JSON which a tool passes along can pose as an image.
const BRAND = Symbol.for("agentfold.toolContent");

/** The value that `toolContent` returns. A plain object of the same shape is sent as JSON instead. */
export interface ToolContent {
  readonly parts: Part[];
}

/** Return this from a tool to send the model images or files instead of JSON. */
export function toolContent(parts: Part[]): ToolContent {
  return { parts, [BRAND]: true } as ToolContent;
}

export function isToolContent(value: unknown): value is ToolContent {
  return typeof value === "object" && value !== null && BRAND in value;
}
