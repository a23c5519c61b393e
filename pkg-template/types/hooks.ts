import type { AgentContext } from "../context.js";
import type { ToolRegistry } from "../tool.js";
import type { RunResult } from "./events.js";
import type { Message, Source, ToolCall, Usage } from "./messages.js";
import type { ModelChoice, ToolChoice } from "./models.js";
import type { Tool } from "./tools.js";

/** Every hook also gets the run's `deps`, the labels on what it is shown, and the conversation's id. */
type HookInput<Fields, Deps> = Fields & { deps: Deps; scopes: string[]; conversationId?: string };

// The hooks of the first release, which programs may call without what was added since.
type BeforeRunInput<Deps> = HookInput<{ messages: Message[]; signal?: AbortSignal }, Deps>;
type BeforeStepInput<Deps> = HookInput<
  {
    step: number;
    context: AgentContext;
    system?: string;
    toolChoice?: ToolChoice;
    toolNames?: string[];
    signal?: AbortSignal;
  },
  Deps
>;
type BeforeToolInput<Deps> = HookInput<{ call: ToolCall; signal?: AbortSignal }, Deps>;
type AfterToolInput<Deps> = HookInput<
  { call: ToolCall; result: unknown; isError: boolean; signal?: AbortSignal },
  Deps
>;
type AfterRunInput<Deps> = HookInput<RunResult & { signal?: AbortSignal }, Deps>;

/** A hook gives a change or nothing, at once or as a promise. */
// biome-ignore lint/suspicious/noConfusingVoidType: a hook that only observes returns nothing
type Change<Fields> = Fields | void | Promise<Fields | void>;

/** What `beforeRun` may return. */
export interface RunChange {
  /** Replaces the run's input. */
  messages?: Message[];
  /** Sources for the run's first reply. */
  sources?: readonly Source[];
  /** Completes the run with this text as its answer. No model receives the input, now or later. */
  block?: string;
}

/** What `beforeStep` may return to change one step. */
export interface StepChange {
  model?: ModelChoice;
  tools?: readonly Tool[] | ToolRegistry;
  toolChoice?: ToolChoice;
  system?: string;
  /** Messages for the end of this step's request. They are not saved, and cannot be tool calls or results. */
  extraMessages?: readonly Message[];
  /** Sources for this step's reply. */
  sources?: readonly Source[];
  /** Skips this step and ends the run with the status `"completed"`. */
  stop?: boolean;
}

/**
 * Functions that observe or change a run. Each hook may be async. Return an object to change something, or
 * nothing to continue. If a hook throws, the run fails with `hook_failed`.
 *
 * In this type `signal` and `toolNames` are optional, so that a test can call a hook without them. A run always
 * passes both, and the type `AgentHooks` says so.
 */
export interface Hooks<Deps = unknown> {
  /** Called with the run's input, before it is added to the context. */
  beforeRun?(input: BeforeRunInput<Deps>): Change<RunChange>;
  /**
   * Called before each step. What it returns applies to that step only. `system`, `toolChoice` and `toolNames`
   * are the step's settings, after the changes of earlier hooks.
   */
  beforeStep?(input: BeforeStepInput<Deps>): Change<StepChange>;
  /**
   * Called for each attempt at a reply. Return a new stream, which receives the model's text. Events, the context
   * and later requests get only the text that comes out of the stream.
   */
  transformText?(
    input: HookInput<{ signal: AbortSignal }, Deps>,
  ): TransformStream<string, string> | Promise<TransformStream<string, string>>;
  /**
   * Called once for each request that reported usage, including failed attempts, summaries and the requests of
   * sub-agents. `id` is unique. The run waits for the hook before it continues, even after an abort.
   */
  onUsage?(input: HookInput<{ id: string; usage: Usage; model: string; signal: AbortSignal }, Deps>): unknown;
  /**
   * Called before a tool runs. `call.args` has passed the schema, but is as the model wrote it, without the
   * schema's defaults and transforms. Return `{ deny: reason }` to refuse the call, or `{ args }` to replace
   * the arguments, which are then validated again.
   */
  beforeTool?(input: BeforeToolInput<Deps>): Change<{ args?: unknown; deny?: string }>;
  /** Called with what a tool returned or threw, before the model sees it. */
  afterTool?(input: AfterToolInput<Deps>): Change<{ result?: unknown; isError?: boolean }>;
  /**
   * Called when the run has ended or paused, unless it failed. The context can be used again by then. Except in a sub-agent, the hook is
   * awaited even after an abort.
   */
  afterRun?(result: AfterRunInput<Deps>): unknown;
}

/** `Hooks` as a run calls them. Use this type for hooks that you write apart from an agent. */
export interface AgentHooks<Deps = unknown> extends Hooks<Deps> {
  beforeRun?(input: BeforeRunInput<Deps> & { signal: AbortSignal }): Change<RunChange>;
  beforeStep?(
    input: BeforeStepInput<Deps> & { signal: AbortSignal; toolNames: string[] },
  ): Change<StepChange>;
  beforeTool?(
    input: BeforeToolInput<Deps> & { signal: AbortSignal },
  ): Change<{ args?: unknown; deny?: string }>;
  afterTool?(
    input: AfterToolInput<Deps> & { signal: AbortSignal },
  ): Change<{ result?: unknown; isError?: boolean }>;
  afterRun?(result: AfterRunInput<Deps> & { signal: AbortSignal }): unknown;
}

/** Index this where you use it. An alias would leave a name in users' declarations that they cannot import. */
export interface Accepted<Deps> {
  /** A hook that is written in place gets the input of `AgentHooks`, and any `Hooks` fit too. */
  hooks: AgentHooks<Deps> | WrittenElsewhere<Hooks<Deps>>;
}

/**
 * TypeScript infers no parameter from a union of two different signatures. It skips a member that has a generic
 * overload, so this adds one that every function fits.
 */
type WrittenElsewhere<Functions> = {
  [Name in keyof Functions]: Functions[Name] & (<_>(input: never) => unknown);
};
