// What became of a call. Only the text of an error result tells a failure from a call that did not get that far.

import type { ToolMessage } from "agentfold";
import { textOf } from "./content";
import type { CallWithResult } from "./scripts";

const ERROR_FATES = ["failed", "denied", "skipped", "unknown"] as const;

export type ErrorFate = (typeof ERROR_FATES)[number];
export type Fate = "done" | ErrorFate;

export const FATE_NAMES: Record<ErrorFate, string> = {
  failed: "failed",
  denied: "denied",
  skipped: "not run",
  unknown: "outcome unknown",
};

export function fateOf(result: ToolMessage): Fate {
  return result.isError ? fateOfError(textOf(result)) : "done";
}

export function withFate(calls: CallWithResult[], fate: Fate): CallWithResult[] {
  return calls.filter(({ result }) => result && fateOf(result) === fate);
}

/** How many of the calls met each fate, for those that any met. */
export function countErrors(calls: CallWithResult[]): { fate: ErrorFate; count: number }[] {
  const counts = ERROR_FATES.map((fate) => ({ fate, count: withFate(calls, fate).length }));
  return counts.filter(({ count }) => count > 0);
}

export function fateOfError(text: string): ErrorFate {
  if (text.startsWith("This call was denied.")) return "denied";
  if (text.startsWith("This call was not run.")) return "skipped";
  // After a stop, a crash or a time-out.
  return /^.*may or may not have taken effect\./.test(text) ? "unknown" : "failed";
}
