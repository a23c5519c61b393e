import type { Scope } from "./messages.js";
import type { JsonSchema, Schema } from "./schemas.js";

/** The second argument of a tool's `execute`. */
export interface ToolContext<Deps = unknown> {
  /** Aborted when the run is, or when the call times out. */
  signal: AbortSignal;
  callId: string;
  /** The labels on what the model has seen, with the tool's own. */
  scopes: string[];
  deps: Deps;
}

/** A function that a model may call. Make one with `tool`, which infers `Args`. */
export interface Tool<Args = unknown, Deps = unknown> {
  /** A letter or `_`, then letters, digits, `_` and `-`: 64 at most. */
  readonly name: string;
  readonly description: string;
  /** A JSON Schema, a Standard Schema, or the shorthand `{ city: { type, description?, required? } }`. */
  readonly parameters: Schema;
  /** Checks the result. A mismatch is an error result. */
  readonly output?: Schema;
  /**
   * A string goes to the model as it is, `toolContent` as parts, and anything else as JSON. Without this, the
   * run pauses until the caller supplies the result.
   */
  execute?(args: Args, context: ToolContext<Deps>): unknown;
  /** Pauses the run until the caller decides. What was approved runs unchanged. */
  readonly needsApproval?: boolean | Approver<Args, Deps>["decide"];
  /** Safe to run again after a crash, with the same `callId`. */
  readonly idempotent?: boolean;
  /** Never overlaps another call of its step. */
  readonly serial?: boolean;
  /** Asks the provider to hold the model to `parameters` as it writes. Where it cannot, the run gives a warning. */
  readonly strict?: boolean;
  readonly timeoutMs?: number;
  /** Labels for the tool's results and errors. */
  readonly scope?: Scope;
}

/** A method, so that a list of tools can hold tools with any arguments. */
interface Approver<Args, Deps> {
  decide(args: Args, context: { deps: Deps }): boolean | Promise<boolean>;
}

/** What a model is told of a tool. */
export interface ToolDefinition {
  name: string;
  description: string;
  parameters: JsonSchema;
  strict?: boolean;
}
