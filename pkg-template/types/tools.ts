import type { Scope, Source } from "./messages.js";
import type { JsonSchema, Schema } from "./schemas.js";

/** What a tool knows about its call. `execute` receives a `ToolCallContext`, which extends this. */
export interface ToolContext<Deps = unknown> {
  /** Fires when the run is aborted or the call times out. Pass it to `fetch`. */
  signal: AbortSignal;
  /** The id of this call. You can use it as an idempotency key. */
  callId: string;
  /** The scopes of everything that the model has seen, and the tool's own. */
  scopes: string[];
  /** The `deps` option of the run. */
  deps: Deps;
  /** The id that the conversation was opened with. At a chat endpoint, it is the id that the client sent. */
  conversationId?: string;
}

/** The second argument of a tool's `execute`. */
export interface ToolCallContext<Deps = unknown> extends ToolContext<Deps> {
  /** Emits a `tool_progress` event with a JSON copy of `data`. It is not saved, and the model does not see it. */
  progress(data: unknown): void;
  /** Emits a `source` event, and saves the source with the call's result. */
  cite(source: Source): void;
  /** Adds scopes to the call's result or error, and to `scopes`. Call it before you report anything about the data. */
  label(...scopes: string[]): void;
}

/** A function that a model may call. Create one with `tool`, which infers the type of its arguments. */
export interface Tool<Args = unknown, Deps = unknown> {
  /** Up to 64 letters, digits, `_` and `-`. It must start with a letter or `_`. */
  readonly name: string;
  /** Tells the model what the tool does and when to use it. */
  readonly description: string;
  /**
   * The schema of the arguments: a Standard Schema such as Zod's, a JSON Schema, or the shorthand
   * `{ city: { type, description?, required? } }`.
   */
  readonly parameters: Schema;
  /** A schema for the result. If the result does not match, the model receives an error instead. */
  readonly output?: Schema;
  /**
   * Runs the tool. A returned string goes to the model unchanged, `toolContent` as images and files, and any
   * other value as JSON. If it throws, the model receives the error and the run continues.
   *
   * In an `async *execute`, each yielded value is progress. The result is the returned value, or else the last
   * value that was yielded.
   *
   * If you leave it out, the run pauses until you pass the result to `resume`.
   */
  execute?(args: Args, context: ToolContext<Deps>): unknown;
  /**
   * Pauses the run until you approve or deny the call with `resume`. Pass a function to decide for each call.
   * The approved arguments are saved, and no hook can replace them afterwards.
   */
  readonly needsApproval?: boolean | Approver<Args, Deps>["decide"];
  /** Set this if a call that a crash interrupted may safely run again, with the same `callId`. */
  readonly idempotent?: boolean;
  /** Set this if the tool must not run at the same time as other calls of the same step. */
  readonly serial?: boolean;
  /**
   * Asks the provider to let the model write only arguments that match `parameters`. If the provider cannot
   * enforce this schema, the run emits a `warning` event.
   */
  readonly strict?: boolean;
  /** The time limit for one call. Default: the run's `timeouts.toolMs`. */
  readonly timeoutMs?: number;
  /**
   * Labels the tool's results and errors, so that only models with these scopes in `allowScopes` receive
   * them.
   */
  readonly scope?: Scope;
  /**
   * The scopes that the tool may be called with. A call runs only if this list has every scope of the request that
   * led to it, so `[]` allows only unlabelled conversations. Default: the tool is not restricted.
   */
  readonly allowScopes?: readonly string[];
  /**
   * What happens to a call that `allowScopes` does not allow. With `"deny"` the model receives an error result, and
   * with `"ask"` the call needs approval. Default: `"deny"`.
   */
  readonly ifNotCleared?: "deny" | "ask";
}

/** A method, so that a list of tools can hold tools with any arguments. */
interface Approver<Args, Deps> {
  decide(args: Args, context: { deps: Deps }): boolean | Promise<boolean>;
}

/** A tool as it is described to a model. */
export interface ToolDefinition {
  name: string;
  description: string;
  parameters: JsonSchema;
  strict?: boolean;
}
