// Says what to do about a workflow's failure.

import { AgentError, type ErrorCode } from "agentfold";
import { outcomeOfError } from "../../state/call-outcome";
import type { Problem } from "../../state/problem";
import type { Settings } from "../../state/settings";
import { explain } from "../advice";

const ADVICE: Partial<Record<ErrorCode, Problem>> = {
  tool_failed: { title: "A tool step failed", advice: "Select the step to see what it received." },
  invalid_input: {
    title: "A step's data does not fit",
    advice:
      "Correct the marked step or the input, and choose Run. Continue keeps the input that the run began with.",
  },
  scope_violation: {
    title: "No model of a step is cleared for its data",
    advice:
      "Nothing was sent. Choose another model for the step, or clear its model for the label under Routing.",
  },
  context_busy: { title: "Another tab is using this run", advice: "Try again once that tab is done." },
};

/** A denial ends the run too, but is no problem. */
export async function explainFailure(error: Error, settings: Settings): Promise<Problem | undefined> {
  const { message } = error;
  if (!(error instanceof AgentError))
    return { title: "The run could not be read", advice: "Allow this site to store data.", detail: message };
  if (error.code === "tool_failed" && outcomeOfError(message.replace(/^step ".*?": /, "")) === "denied")
    return undefined;
  const known = ADVICE[error.code];
  // The step's own mark says where, better than a path does.
  return known
    ? { ...known, detail: message.replace(/definition\.step\S*\.(\w+) /, "$1 ") }
    : explain(error, settings);
}
