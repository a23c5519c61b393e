// What became of a call. Only the text of an error result tells a failure from a call that did not get that far.

import type { ToolMessage } from "agentfold";
import { textOf } from "./content";
import type { CallWithResult } from "./scripts";

const ERROR_OUTCOMES = ["failed", "denied", "skipped", "unknown"] as const;

type ErrorOutcome = (typeof ERROR_OUTCOMES)[number];
type CallOutcome = "done" | ErrorOutcome;

export const OUTCOME_NAMES: Record<ErrorOutcome, string> = {
  failed: "failed",
  denied: "denied",
  skipped: "not run",
  unknown: "outcome unknown",
};

export function outcomeOfResult(result: ToolMessage): CallOutcome {
  return result.isError ? outcomeOfError(textOf(result)) : "done";
}

export function withOutcome(calls: CallWithResult[], outcome: CallOutcome): CallWithResult[] {
  return calls.filter(({ result }) => result && outcomeOfResult(result) === outcome);
}

/** How many of the calls had each outcome, for those that any had. */
export function countErrors(calls: CallWithResult[]): { outcome: ErrorOutcome; count: number }[] {
  const counts = ERROR_OUTCOMES.map((outcome) => ({ outcome, count: withOutcome(calls, outcome).length }));
  return counts.filter(({ count }) => count > 0);
}

export function outcomeOfError(text: string): ErrorOutcome {
  if (text.startsWith("This call was denied.")) return "denied";
  if (text.startsWith("This call was not run.")) return "skipped";
  // After a stop, a crash or a time-out.
  return /^.*may or may not have taken effect\./.test(text) ? "unknown" : "failed";
}
