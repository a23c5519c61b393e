import type { AgentContext } from "../context.js";
import type { AgentError } from "../errors.js";
import type { AssistantMessage, FinishReason, Part, Usage } from "./messages.js";
import type { Pending } from "./pending.js";

/** What a run reports, in the order in which a step gives it. Steps count from 1. */
export type AgentEvent<Output = unknown> =
  /** `model` is the first to be tried. */
  | { type: "step_start"; step: number; model: string }
  /** A request to `model` was changed so that the model would take it. A run gives each warning once. */
  | { type: "warning"; code: WarningCode; message: string; model: string }
  /** `partial` is one live object, updated in place as the reader advances. It is not validated. */
  | { type: "text_delta"; content: string; partial?: unknown }
  | { type: "reasoning_delta"; content: string }
  | { type: "tool_args_delta"; id: string; name: string; content: string; partial?: unknown }
  /** Try number `attempt` of `model` failed, and another follows: discard this step's deltas so far. */
  | { type: "retry"; error: AgentError; attempt: number; model: string; delayMs: number }
  /** The turn is whole, and in the context. */
  | { type: "message"; content: string; message: AssistantMessage }
  | { type: "tool_call"; id: string; name: string; args: unknown }
  /** The run will pause. `id` is the pending id. */
  | { type: "approval_request"; id: string; callId: string; name: string; args: unknown }
  /** With `isParts`, the tool returned `toolContent`, and `result` is its parts. */
  | { type: "tool_result"; id: string; name: string; result: unknown; isError: boolean; isParts?: true }
  /** An event of a sub-agent or a workflow step. `context.unfold(id)` gives its messages. */
  | { type: "child"; id: string; name: string; event: AgentEvent }
  /** Old steps were replaced by `summary`. `context.unfold(id)` gives them. */
  | { type: "fold"; id: string; summary: string }
  /** After the step's tools. `model` is the one that answered. */
  | { type: "step_end"; step: number; model: string; usage: Usage; finishReason: FinishReason }
  /** Last, unless the run failed. */
  | { type: "done"; result: RunResult<Output> }
  /** Last: then the iterator throws `error`, and `result` rejects with it. */
  | { type: "error"; content: string; error: AgentError };

/** What kind of change a `warning` event tells of. */
export type WarningCode =
  "setting_dropped" | "setting_changed" | "request_reshaped" | "content_dropped" | "content_shortened";

/** How a run ended. A limit, a pause and an abort are statuses, where a failure is an `AgentError`. */
export interface RunResult<Output = unknown> {
  status: "completed" | "paused" | "max_steps" | "budget_exceeded" | "aborted";
  /** The text of the run's last whole reply. */
  text: string;
  /** With `output`, the validated answer. Absent unless the run completed with one: a refusal has none. */
  output?: Output;
  /** Model turns, or a workflow's agents and functions that gave an output. */
  steps: number;
  /** Includes sub-agents and summaries. */
  usage: Usage;
  /** What a paused run waits for. */
  pending: Pending[];
  context: AgentContext;
  /** That of the last reply. */
  finishReason?: FinishReason;
}

/** Starts at once, and never waits for its one reader, who gets every event from the first. */
export interface Run<Output = unknown> extends AsyncIterable<AgentEvent<Output>> {
  /** Settles whether or not anyone iterates. */
  readonly result: Promise<RunResult<Output>>;
  /** Signals the tools and does not wait for them. Leaving a `for await` aborts too. */
  abort(reason?: unknown): void;
  /**
   * Adds a user message before the next step. `false` once the run has ended. A run that ends within
   * `beforeRun` keeps neither its input nor this.
   */
  steer(input: string | Part[]): boolean;
}
