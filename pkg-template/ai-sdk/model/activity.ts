// Reads what the provider's own tools did.

import { isObject } from "../../bridge/encode.js";
import type { ProviderCall } from "../../types/messages.js";
import type { StreamChunk } from "../../types/models.js";
import type { Slot } from "./layout.js";
import type { Metadata, ResultPart } from "./specification.js";

export function activity(
  id: string,
  name: string,
  status: ProviderCall["status"],
  args?: unknown,
): StreamChunk {
  const isEmpty = isObject(args) && Object.keys(args).length === 0;
  return { type: "tool_call", id, name, args: isEmpty ? undefined : args, providerStatus: status };
}

export function activityOfResult({ toolCallId, toolName, result, isError }: ResultPart): StreamChunk {
  const { action, error, outcome = "OUTCOME_OK", status, type } = Object(result);
  // Not every package sets `isError`.
  const hasFailed =
    isError || error || status === "failed" || outcome !== "OUTCOME_OK" || String(type).endsWith("_error");
  // OpenAI tells what it searched for only at the end.
  return activity(toolCallId, toolName, hasFailed ? "failed" : "completed", action);
}

/** Gemini mostly searches without a call, and says so only in the reply's metadata. The labels need to know. */
export function activityOfGrounding(metadata: Metadata | undefined, slots: Slot[]): StreamChunk[] {
  // Vertex has the same fields, under its own name.
  const found = Object.values(metadata ?? {}).find((it) => it?.groundingMetadata || it?.urlContextMetadata);
  const { webSearchQueries, groundingChunks: chunks } = Object(found?.groundingMetadata);
  const pages = listOf(Object(found?.urlContextMetadata).urlMetadata);
  const chunksOf = (kind: string) => listOf(chunks).filter((chunk) => chunk[kind]);
  const uses = [
    { name: "google_search", evidence: listOf(webSearchQueries), args: { webSearchQueries } },
    { name: "url_context", evidence: pages },
    { name: "google_maps", evidence: chunksOf("maps") },
    { name: "file_search", evidence: chunksOf("retrievedContext") },
  ].filter(({ evidence }) => evidence.length > 0);
  if (uses.length === 0 && listOf(chunks).length > 0) uses.push({ name: "grounding", evidence: [] });
  // Newer models make a call as well, with a name such as `server:GOOGLE_SEARCH_WEB`.
  const called = slots.map((slot) => (slot.type === "part" ? String(slot.part.toolName).toLowerCase() : ""));
  return uses
    .filter(({ name }) => !called.some((toolName) => toolName.includes(name)))
    .map(({ name, args }) => activity(`${name}_${randomId()}`, name, "completed", args));
}

function listOf(value: unknown): Record<string, unknown>[] {
  return Array.isArray(value) ? value : [];
}

function randomId(): string {
  return Math.random().toString(36).slice(2);
}
