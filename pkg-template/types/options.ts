import type { AgentContext } from "../context.js";
import type { ModelRegistry } from "../models.js";
import type { ToolRegistry } from "../tool.js";
import type { ReasoningLevel } from "./compat.js";
import type { RunResult } from "./events.js";
import type { Message, Scope, ToolCall } from "./messages.js";
import type { ModelChoice, ToolChoice } from "./models.js";
import type { Schema } from "./schemas.js";
import type { Tool } from "./tools.js";

/** What an agent has and one run may change. */
export interface Settings<Deps = unknown, Output = Schema> {
  model?: ModelChoice;
  /** Models for steps without tools, steps with tools, folds and `embed`. Default: `model`. */
  roles?: { text?: ModelChoice; tools?: ModelChoice; summary?: ModelChoice; embed?: ModelChoice };
  /** Sent first in every request, and not kept in the context. */
  system?: string;
  tools?: readonly Tool[] | ToolRegistry;
  /** A forced choice binds the first step only. */
  toolChoice?: ToolChoice;
  /** Default `"parallel"`. */
  scheduling?: "parallel" | "serial";
  /** Model turns in a run. The last one's tools still run. Default 10. */
  maxSteps?: number;
  /** Checked before each request, so a run can pass it by one. A cost needs a `price` on each model. */
  budget?: { tokens?: number; cost?: number };
  /** Sent only if set, as are the next five. A model that refuses one is not sent it, and the run gives a warning. */
  temperature?: number;
  /** The model picks among the likeliest tokens that together have this probability. */
  topP?: number;
  /** Texts at which a reply ends. */
  stopSequences?: readonly string[];
  /** Asks for the same reply to the same request, as far as the provider can give that. */
  seed?: number;
  /** The most output tokens in one reply. */
  maxTokens?: number;
  /** It goes out as the nearest level that the model takes. */
  reasoning?: ReasoningLevel;
  /** The schema of the answer, whose value is then the result's `output`. */
  output?: Output;
  /** Gives each delta of output or arguments the value so far, as `partial`. */
  partials?: boolean;
  /** Labels for all that the run reads and writes. A run's add to the agent's. */
  scope?: Scope;
  /** Five minutes each by default, and none for `runMs`. */
  timeouts?: { firstByteMs?: number; idleMs?: number; toolMs?: number; runMs?: number };
  retry?: {
    /** Tries for each model, the first included. Default 3. */
    attempts?: number;
    /** The first wait, which then doubles. Default 500. */
    initialMs?: number;
    /** The longest wait, unless the server asks for more. Default 8,000. */
    maxMs?: number;
    /** No try of a model starts later than this after its first failure. Default 60,000. */
    windowMs?: number;
  };
  /** Without it, nothing is folded. With it, a provider's `context_overflow` starts a fold too. */
  fold?: {
    /** The size of request at which old steps are replaced by a summary. */
    atTokens?: number;
    /** How many of the last steps stay whole. Default 2. */
    keepSteps?: number;
    /** The model sees this many characters of a result. The original is kept. */
    maxResultChars?: number;
    /** Gives the model a tool that reads what was folded or cut. */
    unfoldTool?: boolean;
    /** Default: the `summary` role's model is asked. */
    summarize?(messages: Message[]): string | Promise<string>;
  };
  hooks?: Hooks<Deps>;
}

/** The options of `new Agent`. Most are in `Settings`. */
export interface AgentOptions<Deps = unknown, Output = Schema> extends Settings<Deps, Output> {
  model: ModelChoice;
  /** Where the ids in `model` and `roles` are looked up. */
  models?: ModelRegistry;
  /** Names the agent in spans, and as a workflow's step. */
  name?: string;
}

/** The options of one run. Its `Settings` replace the agent's, key by key within a group such as `hooks`. */
export interface RunOptions<Deps = unknown, Output = Schema> extends Settings<Deps, Output> {
  /** Default: a new one, which the result gives back. */
  context?: AgentContext;
  /** Aborts the run, whose status is then `aborted`. */
  signal?: AbortSignal;
  /** Passed as it is to tools and hooks. */
  deps?: Deps;
}

/** What `resume` is told, by pending id. An unknown or used id gives `invalid_input`, and changes nothing. */
export interface Answers {
  /** For calls that wait for an approval. The model is told a denial's `reason`. */
  decisions?: Record<string, boolean | { approved: boolean; reason?: string }>;
  /** An `Error` gives an error result, as a throw from `execute` does. */
  results?: Record<string, unknown>;
}

/** Every hook also gets the run's `deps`, and the labels on what it is shown. */
type HookInput<Fields, Deps> = Fields & { deps: Deps; scopes: string[] };

/** A hook gives a change or nothing, at once or as a promise. */
// biome-ignore lint/suspicious/noConfusingVoidType: a hook that only observes returns nothing
type Change<Fields> = Fields | void | Promise<Fields | void>;

/** What `beforeStep` may return. */
export interface StepChange extends Pick<Settings, "model" | "tools" | "toolChoice" | "system"> {
  /** Ends the run as `completed`, without this step. */
  stop?: boolean;
}

/**
 * Each returns nothing to go on, or a change. One that throws fails the run with `hook_failed`. A run's hook
 * replaces the agent's of the same name.
 */
export interface Hooks<Deps = unknown> {
  /** `messages` is the run's input, before it enters the context. */
  beforeRun?(input: HookInput<{ messages: Message[] }, Deps>): Change<{ messages?: Message[] }>;
  /** A change holds for this step only. */
  beforeStep?(input: HookInput<{ step: number; context: AgentContext }, Deps>): Change<StepChange>;
  /** `call.args` is valid, and as the model wrote it. Changed arguments are validated again. */
  beforeTool?(input: HookInput<{ call: ToolCall }, Deps>): Change<{ args?: unknown; deny?: string }>;
  /** Sees what a tool that ran returned or threw, before the model does. */
  afterTool?(
    input: HookInput<{ call: ToolCall; result: unknown; isError: boolean }, Deps>,
  ): Change<{ result?: unknown; isError?: boolean }>;
  /** Called unless the run failed. The context is free by then. It is awaited even after an abort. */
  afterRun?(result: HookInput<RunResult, Deps>): unknown;
}
