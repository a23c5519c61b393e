// What the sub-paths add to a run, through options that are no part of the API.

import type { CoreEvent } from "./batch.js";

export interface Extensions {
  $tracer?: RunTracer;
  /** Is shown each program or list of tools that the run meets on its way, and throws to refuse it. */
  $vet?(spec: object, isChild: boolean): void;
}

export interface RunTracer {
  /** Whether it wants the messages of each request. */
  readonly content: boolean;
  /** Gets each event but the last as it happens, and the core's `trace` events too. */
  onEvent(event: CoreEvent): void;
  /** Runs a call's `execute`. */
  within<Result>(callId: string, execute: () => Result): Result;
}

/** The event itself, however deep the child that it is from. */
export function innermost(event: CoreEvent): CoreEvent {
  return event.type === "child" ? innermost(event.event as CoreEvent) : event;
}
