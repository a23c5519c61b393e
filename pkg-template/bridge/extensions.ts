// What the sub-paths add to a run, through options that are no part of the API. These are the ones that `run.ts` reads.
// Others, such as `$inputId`, go to the core with the run's settings.

import type { CoreEvent } from "./batch.js";

export interface Extensions {
  $tracer?: RunTracer;
  /** The history is a client's, so the core refuses all that would need a store. */
  $isStateless?: boolean;
  /** Stands in for the id that the context was opened with. It is `null` if the real one is not known. */
  $conversationId?: string | null;
}

export interface RunTracer {
  /** Whether it wants the messages of each request. */
  readonly content: boolean;
  /** Gets each event but the last as it happens, and the core's `trace` events too. */
  onEvent(event: CoreEvent): void;
  /** Runs a call's `execute`. */
  within<Result>(callId: string, execute: () => Result): Result;
  /** Runs a lookup of `recall`'s. */
  retrieve<Hit>(query: string, search: () => Promise<Hit[]>): Promise<Hit[]>;
}

/** The event itself, however deep the child that it is from. */
export function innermost(event: CoreEvent): CoreEvent {
  return event.type === "child" ? innermost(event.event as CoreEvent) : event;
}
