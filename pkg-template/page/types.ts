import type { AgentContext } from "../context.js";
import type { AgentError } from "../errors.js";
import type { RunEnding } from "../types/ending.js";
import type { AgentEvent } from "../types/events.js";
import type { Part, ProviderCall, Source, ToolCall, Usage } from "../types/messages.js";
import type { Pending } from "../types/pending.js";
import type { Store } from "../types/store.js";

/** The options of `createChat` and `useAgent`. A run's options, such as `deps` and `system`, are allowed too. */
export interface ChatOptions {
  /** Where the conversation is saved. Without a store, it is kept in memory, and no other chat shares it. */
  store?: Store | undefined;
  /** The conversation's id, which tools and hooks receive as `conversationId`. Default: `"default"`. */
  id?: string | undefined;
  /** Is called with each event of the runs that this chat starts. */
  onEvent?: ((event: AgentEvent) => void) | undefined;
}

/** A call of a tool, with what has become of it. */
export interface ChatToolCall extends ToolCall {
  /**
   * While a call is `"streaming"`, `args` is the value parsed so far. A `"waiting"` call needs an answer, or comes
   * after a call that does. An `"interrupted"` call was cut short by a reload.
   */
  readonly status: "streaming" | "running" | "waiting" | "interrupted" | "done" | "failed" | "denied";
  /** Set while the call waits for `approve`, `deny` or `respond`. */
  readonly pending?: Pending;
  /** What the running tool last reported as its progress. */
  readonly progress?: unknown;
  /** The latest reply of the sub-agent that the call is running. */
  readonly child?: { readonly content: string; readonly toolCalls: readonly ToolCall[] };
  /** What the tool returned, or the text of its error. For `toolContent`, it is the parts. */
  readonly result?: unknown;
}

/** A call of a tool that the provider runs itself, such as a web search. It is never in `pending`. */
export interface ChatProviderCall extends Omit<ProviderCall, "status"> {
  /** A `"waiting"` call is in a paused run. An `"interrupted"` call had not ended when its run did. */
  readonly status: ProviderCall["status"] | "waiting" | "interrupted";
}

/** A user's message, or one reply of the model together with its calls. */
export interface ChatMessage {
  /** It is the same while the message streams, once it is complete, and after a reload. */
  readonly id: string;
  readonly role: "user" | "assistant";
  /** The message's text. */
  readonly content: string;
  /**
   * The images and files that the user attached, or that the model made. One of the model's has an `http` or `https`
   * URL if it has any, and its type is `application/octet-stream` if a browser could run script from it.
   */
  readonly files: readonly Exclude<Part, { type: "text" }>[];
  /** The model's reasoning, or an empty string. */
  readonly reasoning: string;
  readonly toolCalls: readonly ChatToolCall[];
  /** The provider's own calls that began in this reply. It is absent if there are none. */
  readonly providerCalls?: readonly ChatProviderCall[];
  /** The sources of the reply and of its calls. A `url` is always `http`, `https` or relative. */
  readonly sources: readonly (Source & { toolCallId?: string })[];
  /**
   * Absent for an ordinary, complete message. A `"queued"` message waits for its turn. An `"unsent"` message could
   * not be added to the conversation. A `"blocked"` message was refused by a hook, and no model sees it.
   */
  readonly status?: "streaming" | "queued" | "unsent" | "blocked";
  /** Set on a `"queued"` message that a reload keeps: one that was steered just before its run paused. */
  readonly isSaved?: true;
  /** Set on a run's last message, unless the run paused or ended with a complete answer. */
  readonly ending?: RunEnding;
  /** Set on a run's last message. It is the total for the run. */
  readonly usage?: Usage;
}

/** One version of the conversation. Each `edit` and each `regenerate` adds one. */
export interface ChatBranch {
  /** Pass it to `switchTo`. It changes as the branch grows. */
  readonly id: string;
  readonly isCurrent: boolean;
}

/** A chat at one moment. It never changes, and the next state shares each part that is still the same. */
export interface ChatState {
  /** The current branch, oldest first. It has the original messages, even where the model sees a summary. */
  readonly messages: readonly ChatMessage[];
  /**
   * `"loading"` lasts until the store has been read. `"running"` includes a run in another tab. A `"paused"` run
   * waits for what is in `pending`, and an `"interrupted"` run waits for `resume`.
   */
  readonly status: "loading" | "idle" | "running" | "paused" | "interrupted";
  /** Why the last action failed, or why the conversation could not be loaded. The next action clears it. */
  readonly error: AgentError | undefined;
  /** The calls that wait for `approve`, `deny` or `respond`. A call appears here when its run pauses. */
  readonly pending: readonly Pending[];
  /** Every branch, with the one that was extended last at the end. */
  readonly branches: readonly ChatBranch[];
  /** The id of the current position in the history. It changes whenever something is added. */
  readonly head: string | undefined;
}

/**
 * What a user can do in a chat. No action throws or rejects: a failure is reported in `error`. Each resolves once its
 * run has ended or paused, with `false` if the action had no effect.
 */
export interface ChatActions {
  /** Sends a message. During a run, the message is queued until that run has ended. */
  readonly send: (input: string | Part[]) => Promise<boolean>;
  /**
   * Adds a message to the current run before its next step, without passing it through `beforeRun`. Resolves at once.
   * If no run can take the message, this is the same as `send`.
   */
  readonly steer: (input: string | Part[]) => Promise<boolean>;
  /** Stops the current run, also if another tab's chat started it. Queued messages become `"unsent"`. */
  readonly stop: () => Promise<void>;
  /** Lets a call run. Pass an `id` from `pending`. */
  readonly approve: (pendingId: string) => Promise<boolean>;
  /** Refuses a call. The model is told the `reason`. */
  readonly deny: (pendingId: string, reason?: string) => Promise<boolean>;
  /** Supplies the result of a tool that has no `execute`. Pass an `Error` to report a failure. */
  readonly respond: (pendingId: string, result: unknown) => Promise<boolean>;
  /** Continues a run that was interrupted, was stopped, failed or reached a limit. */
  readonly resume: () => Promise<boolean>;
  /** Replaces a user's message and runs from there, on a new branch. If you pass only text, its files are kept. */
  readonly edit: (messageId: string, input: string | Part[]) => Promise<boolean>;
  /**
   * Answers a user's message again, on a new branch, or sends an unsent message again. Pass the id of that message
   * or of a reply to it. Default: the last message.
   */
  readonly regenerate: (messageId?: string) => Promise<boolean>;
  /** Moves to a branch, or to any other id that `context.restore` takes. */
  readonly switchTo: (id: string) => Promise<boolean>;
}

/** The value that `createChat` returns. Its functions need no `this`. */
export interface AgentChat extends ChatActions {
  /** Returns the current state. It is the same object until the listeners are next called. */
  readonly getSnapshot: () => ChatState;
  /**
   * Calls `listener` after the state changes, once a frame at most. The first listener makes the chat load its
   * conversation and follow other tabs. Returns a function that unsubscribes.
   */
  readonly subscribe: (listener: () => void) => () => void;
  /**
   * Returns a copy of the conversation's context, for `nodes`, `unfold` or `toJSON`. Returns `undefined`
   * if the chat holds no context: before it has loaded or run, or if it has a store and no listener.
   */
  readonly fork: () => AgentContext | undefined;
  /**
   * Reads the store now, and resolves once the state shows what it holds: with `true` if the conversation had been
   * changed or deleted elsewhere. During a run of this tab it does nothing. A failure is reported in `error`.
   */
  readonly refresh: () => Promise<boolean>;
}
