// What a client is told about a run, beside its messages.

import type { Fields } from "../bridge/encode.js";
import type { RunEnding } from "../types/ending.js";
import type { Usage } from "../types/messages.js";
import type { Expose } from "./expose.js";

export interface RunMetadata {
  ending?: RunEnding;
  usage?: Usage;
}

/** `undefined` if there is nothing to tell, as for a run that ended in a whole answer. */
export function toMetadata({ ending, usage }: RunMetadata, expose: Expose): RunMetadata | undefined {
  const shown: RunMetadata = {};
  if (ending && !isOrdinary(ending)) shown.ending = ending;
  if (usage && expose.usage) shown.usage = usage;
  return shown.ending || shown.usage ? shown : undefined;
}

function isOrdinary({ status, blocked, finishReason = "stop" }: RunEnding): boolean {
  return status === "completed" && !blocked && (finishReason === "stop" || finishReason === "tool_calls");
}

/** The ending on a message that a client sent back. */
export function endingOf(message: Fields | undefined): Partial<RunEnding> | undefined {
  return Object(message?.metadata).ending ?? undefined;
}

/**
 * Pairs each of a client's messages with its index, less the questions that were blocked and their answers. The
 * client still shows those, and no model may get them.
 */
export function withoutBlockedTurns(messages: Fields[]): [number, Fields][] {
  const kept: [number, Fields][] = [];
  for (const [index, message] of messages.entries()) {
    if (message.role === "activity") continue;
    if (message.role !== "assistant" || !endingOf(message)?.blocked) kept.push([index, message]);
    else while (isUnanswered(kept.at(-1)?.[1])) kept.pop();
  }
  return kept;
}

/** A question that failed to get through may have been sent again, and the hook has then seen both. */
function isUnanswered(message: Fields | undefined): boolean {
  return message?.role === "user" || (Array.isArray(message?.parts) && message.parts.length === 0);
}
