import type { AgentContext } from "../context.js";
import type { AgentError } from "../errors.js";
import type { AssistantMessage, FinishReason, Part, Usage } from "./messages.js";

/** In the order in which a step gives them. Steps count from 1. */
export type AgentEvent =
  | { type: "step_start"; step: number; model: string }
  | { type: "text_delta"; content: string }
  | { type: "reasoning_delta"; content: string }
  | { type: "tool_args_delta"; id: string; name: string; content: string }
  /** Try number `attempt` of `model` failed, and another follows: discard this step's deltas so far. */
  | { type: "retry"; error: AgentError; attempt: number; model: string; delayMs: number }
  | { type: "message"; content: string; message: AssistantMessage }
  | { type: "tool_call"; id: string; name: string; args: unknown }
  | { type: "tool_result"; id: string; name: string; result: unknown; isError: boolean }
  | { type: "step_end"; step: number; model: string; usage: Usage; finishReason: FinishReason }
  | { type: "done"; result: RunResult }
  /** Last: then the iterator throws `error`, and `result` rejects with it. */
  | { type: "error"; content: string; error: AgentError };

/** A call that waits for a decision or a result. */
export interface Pending {
  id: string;
  callId: string;
  kind: "approval" | "result";
  name: string;
  args: unknown;
}

export interface RunResult {
  status: "completed" | "paused" | "max_steps" | "budget_exceeded" | "aborted";
  /** The text of the run's last whole reply. */
  text: string;
  steps: number;
  usage: Usage;
  pending: Pending[];
  context: AgentContext;
  finishReason?: FinishReason;
}

/** Starts at once, and never waits for its one reader, who gets every event from the first. */
export interface Run extends AsyncIterable<AgentEvent> {
  /** Settles whether or not anyone iterates. */
  readonly result: Promise<RunResult>;
  /** Signals the tools and does not wait for them. Leaving a `for await` aborts too. */
  abort(reason?: unknown): void;
  /** Adds a user message before the next step. `false` once the run has ended. */
  steer(input: string | Part[]): boolean;
}
