// How the core calls the caller's functions: each is wrapped to take and give JSON.

import type { RunTracer } from "./extensions.js";
import type { Table } from "./table.js";

export interface RunEnvironment {
  deps?: unknown;
  conversationId?: string;
  /** The run's `AgentContext`, which is only passed on to hooks. */
  context?: object;
  table: Table;
  tracer?: RunTracer;
}

export interface CallEnvironment extends RunEnvironment {
  /** Aborted when the core no longer waits for this call. */
  signal: AbortSignal;
  /** The call's input, as the core wrote it. */
  inputJson: string;
  /** Tells the core something ahead of the result. Once the call is over it does nothing. */
  send(json: string): void;
}

/** What each hook, tool and workflow step is told of its run. */
export function runFacts({ deps, signal, conversationId }: CallEnvironment) {
  return conversationId === undefined ? { deps, signal } : { deps, signal, conversationId };
}

export type Handler<Input> = (input: Input, environment: CallEnvironment) => string | Promise<string>;

export type StreamHandler<Input> = (input: Input, environment: CallEnvironment) => AsyncIterable<string>;

/** A value that came through the core: its JSON, or the index of the original. */
export interface Envelope {
  value?: unknown;
  held?: number;
}

export function open({ value, held }: Envelope, table: Table): unknown {
  return held === undefined ? value : table.get(held);
}

/** Anything but a function stays as it is, for the core to refuse by name. */
export function wrap<Input>(
  candidate: unknown,
  handler: Handler<Input> | StreamHandler<Input>,
): Handler<Input> | StreamHandler<Input> | unknown {
  return typeof candidate === "function" ? handler : candidate;
}
