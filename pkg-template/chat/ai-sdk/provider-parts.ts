// A provider's call as a part of a `UIMessage`.
//
// It is a dynamic tool's, since an app's types and `validateUIMessages` know only the app's own tools. No call of the
// agent's own is dynamic, so that also tells the two apart when a client sends them back.

import type { ShownProviderCall } from "../provider-calls.js";

const ERRORS = {
  failed: "The provider's tool failed.",
  interrupted: "The provider's tool did not finish.",
  discarded: "The provider's tool did not finish.",
};

type Outcome =
  | { state: "input-available" }
  | { state: "output-available"; output: object }
  | { state: "output-error"; errorText: string };

/** A waiting call has an output, since `useChat` sends a user's decisions only once every call of the step has one. */
export function outcomeOf({ status }: ShownProviderCall): Outcome {
  if (status === "running") return { state: "input-available" };
  if (status === "completed" || status === "waiting")
    return { state: "output-available", output: { status } };
  return { state: "output-error", errorText: ERRORS[status] };
}

export function isProviderPart({
  type,
  providerExecuted,
}: {
  type?: unknown;
  providerExecuted?: unknown;
}): boolean {
  return type === "dynamic-tool" && providerExecuted === true;
}
