import type { AgentContext } from "../context.js";
import type { AgentError } from "../errors.js";
import type {
  AssistantMessage,
  FinishReason,
  Part,
  ProviderCall,
  ResponseInfo,
  Source,
  Usage,
} from "./messages.js";
import type { Pending } from "./pending.js";

/**
 * An event of a run. The events are listed in the order in which they occur within a step. A later release
 * may add types, so ignore any that you do not know.
 */
export type AgentEvent<Output = unknown> =
  /**
   * A step begins. Steps count from 1, and `model` is the first model that will be tried. `scopes` are those of the
   * request, if it has any. `providerToolScopes` are those that the provider's tools may add to the reply.
   */
  | { type: "step_start"; step: number; model: string; scopes?: string[]; providerToolScopes?: string[] }
  /** A request was changed so that `model` would accept it. A run emits each warning once. */
  | { type: "warning"; code: WarningCode; message: string; model: string }
  /**
   * A source of the step's reply, or one that the call `callId` cited. A hook's sources come before the reply, and
   * the provider's once the reply is complete.
   */
  | { type: "source"; source: Source; callId?: string }
  /**
   * A piece of the reply's text. With `partials` and `output`, `partial` is the value parsed so far. It is
   * not validated, and the same object is updated as you read further events.
   */
  | { type: "text_delta"; content: string; partial?: unknown }
  /** A piece of the model's reasoning. */
  | { type: "reasoning_delta"; content: string }
  /** A piece of a tool call's arguments. With `partials`, `partial` is the value parsed so far. */
  | { type: "tool_args_delta"; id: string; name: string; content: string; partial?: unknown }
  /**
   * A tool that the provider runs has started, has got its arguments, or has ended. A later event with the same `id`
   * updates the earlier one. `undeclared` is set if the model has no `providerTools`, as when the tool is in its `body`.
   */
  | ({ type: "provider_tool"; undeclared?: true } & ProviderCall)
  /**
   * Attempt number `attempt` with `model` failed, and another attempt follows after `delayMs`. Discard the
   * deltas and the provider's tools that you have shown for this step.
   */
  | { type: "retry"; error: AgentError; attempt: number; model: string; delayMs: number }
  /** The model made an image or a file. It comes once the reply is complete. */
  | { type: "file"; file: Part }
  /** The reply is complete, and has been added to the context. */
  | { type: "message"; content: string; message: AssistantMessage }
  /** The reply calls a tool. There is one event for each call. */
  | { type: "tool_call"; id: string; name: string; args: unknown }
  /** A call needs approval, so the run will pause. Use `id` as the key in `decisions`. `scopes` is as in `Pending`. */
  | { type: "approval_request"; id: string; callId: string; name: string; args: unknown; scopes?: string[] }
  /** A running tool called `progress`, or yielded a value. `id` is the call's id. */
  | { type: "tool_progress"; id: string; name: string; data: unknown }
  /** A call has ended. If `isParts` is set, the tool returned `toolContent` and `result` is its parts. */
  | { type: "tool_result"; id: string; name: string; result: unknown; isError: boolean; isParts?: true }
  /** An event of a sub-agent or a workflow step. `context.unfold(id)` returns that child's messages. */
  | { type: "child"; id: string; name: string; event: AgentEvent }
  /** Old messages were replaced by `summary`. `context.unfold(id)` returns the originals. */
  | { type: "fold"; id: string; summary: string }
  /** The step and its tools have ended. `model` is the model that answered. */
  | {
      type: "step_end";
      step: number;
      model: string;
      usage: Usage;
      finishReason: FinishReason;
      response?: ResponseInfo;
    }
  /** The last event of a run that did not fail. */
  | { type: "done"; result: RunResult<Output> }
  /** The last event of a run that failed. The iterator then throws `error`, and `result` rejects. */
  | { type: "error"; content: string; error: AgentError };

/** The kind of change that a `warning` event reports. */
export type WarningCode =
  "setting_dropped" | "setting_changed" | "request_reshaped" | "content_dropped" | "content_shortened";

/** How a run ended. A run that fails has no result: it rejects with an `AgentError`. */
export interface RunResult<Output = unknown> {
  /** Check this before you treat `text` as the final answer. */
  status: "completed" | "paused" | "max_steps" | "budget_exceeded" | "aborted";
  /** The text of the run's last complete reply, or of the partial reply that `keepPartial` kept. */
  text: string;
  /** Set if `beforeRun` blocked the input. `text` is then the hook's answer, and there is no `output`. */
  blocked?: true;
  /**
   * The validated answer, if you set `output`. It is absent if the run did not complete, or if the model
   * refused.
   */
  output?: Output;
  /**
   * The number of model replies. For a workflow, the number of agents, tools and functions that returned an
   * output.
   */
  steps: number;
  /** The tokens that the run used, including its sub-agents and summaries. */
  usage: Usage;
  /** The calls that a paused run is waiting for. */
  pending: Pending[];
  /** The conversation. Pass it to the next run to continue. */
  context: AgentContext;
  /** Why the last reply ended. */
  finishReason?: FinishReason;
}

/**
 * A run that has started. It is not a promise: `await run.result` to wait for it, or read its events with
 * `for await`.
 *
 * Events are queued from the start, so a slow or late reader misses none. A run can have one such reader.
 */
export interface Run<Output = unknown> extends AsyncIterable<AgentEvent<Output>> {
  /** Settles when the run ends, whether or not you read the events. */
  readonly result: Promise<RunResult<Output>>;
  /**
   * Stops the run. Running tools are signalled but not waited for. Leaving a `for await` loop early also
   * aborts the run.
   */
  abort(reason?: unknown): void;
  /**
   * Adds a user message before the next step. Returns `false` if the run has already ended. If the run ends or
   * is blocked during `beforeRun`, the message is dropped together with the run's input.
   */
  steer(input: string | Part[]): boolean;
}

/** The `Run` that an agent or a workflow returns. */
export interface WatchableRun<Output = unknown> extends Run<Output> {
  /**
   * Adds another reader, at any time. It first receives the events for what the run has saved so far, the current
   * step's deltas joined together, and the last progress of each running tool. Leaving its loop does not abort the run.
   */
  watch(): AsyncIterable<AgentEvent<Output>>;
}
