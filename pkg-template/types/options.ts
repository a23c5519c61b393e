import type { AgentContext } from "../context.js";
import type { ModelRegistry } from "../models.js";
import type { ToolRegistry } from "../tool.js";
import type { ReasoningLevel } from "./compat.js";
import type { Hooks } from "./hooks.js";
import type { Message, Scope } from "./messages.js";
import type { ModelChoice, ToolChoice } from "./models.js";
import type { Schema } from "./schemas.js";
import type { Tool } from "./tools.js";

/**
 * The options that you can set on an agent, and override for one run. `HookSet` is the type of its hooks: `Hooks`, or
 * `AgentHooks` if they need their `signal`.
 */
export interface Settings<Deps = unknown, Output = Schema, HookSet = Hooks<Deps>> {
  /** The model to use, or a list of models to try in order. */
  model?: ModelChoice;
  /** Other models for particular jobs. Each job uses `model` by default. */
  roles?: {
    /** For steps that offer no tools, or that have `toolChoice: "none"`. */
    text?: ModelChoice;
    /** For steps that offer tools. */
    tools?: ModelChoice;
    /** For the summaries that `fold` writes. */
    summary?: ModelChoice;
    /** For `agent.embed`. */
    embed?: ModelChoice;
  };
  /** The system prompt. It is sent first in every request, and is not saved in the context. */
  system?: string;
  /** The tools that the model may call. */
  tools?: readonly Tool[] | ToolRegistry;
  /**
   * Whether the model must call a tool. `"required"` and `{ name }` apply to the first step only, so that the
   * model can answer afterwards.
   */
  toolChoice?: ToolChoice;
  /** Whether the tool calls of one step run at the same time or in turn. Default: `"parallel"`. */
  scheduling?: "parallel" | "serial";
  /**
   * The most model replies in one run. The tools that the last reply calls still run, and the status is then
   * `"max_steps"`. Default: 10.
   */
  maxSteps?: number;
  /**
   * The most that one run may spend. It is checked before each request, so a run can exceed it by one
   * request. `cost` needs a `price` on each model.
   */
  budget?: { tokens?: number; cost?: number };
  /** How much the replies vary. It is left out, with a `warning` event, if the model does not accept it. */
  temperature?: number;
  /**
   * The model picks only among the likeliest tokens whose probabilities add up to this number. It is left
   * out, with a `warning` event, if the model does not accept it.
   */
  topP?: number;
  /**
   * The model stops its reply when it writes one of these strings. They are left out, with a `warning` event,
   * if the model does not accept them.
   */
  stopSequences?: readonly string[];
  /**
   * Asks the provider to give the same reply to the same request, as far as it can. It is left out, with a
   * `warning` event, if the model does not accept it.
   */
  seed?: number;
  /**
   * The most output tokens in one reply. Default: the provider's, or 8,192 plus any reasoning budget for
   * Anthropic.
   */
  maxTokens?: number;
  /**
   * How much the model thinks before it answers. The nearest level that the model has is sent. Default: the
   * model's own.
   */
  reasoning?: ReasoningLevel;
  /** A schema for the answer. The validated value is returned as `result.output`. */
  output?: Output;
  /**
   * Adds the JSON value parsed so far, as `partial`, to each streamed piece of `output` or of a tool call's
   * arguments. Default: `false`.
   */
  partials?: boolean;
  /**
   * Labels everything that the run reads and writes, so that only models with these scopes in `allowScopes`
   * receive it. A run's scopes are added to the agent's.
   */
  scope?: Scope;
  /** Time limits, in milliseconds. */
  timeouts?: {
    /** How long to wait for the first byte of a reply. Default: five minutes. */
    firstByteMs?: number;
    /** How long to wait between two chunks of a reply. Default: five minutes. */
    idleMs?: number;
    /** The limit for each tool call, schema validation, `onUsage` and `afterRun`. Default: five minutes. */
    toolMs?: number;
    /** The limit for the whole run, which then fails with `timeout`. Default: none. */
    runMs?: number;
  };
  /** How a failed request is retried. */
  retry?: {
    /** The number of attempts for each model, including the first. Default: 3. */
    attempts?: number;
    /** The wait before the first retry. Each later wait is twice as long. Default: 500. */
    initialMs?: number;
    /**
     * The longest wait, unless the server asks for a longer one. Default: 8,000, or `initialMs` if that is
     * longer.
     */
    maxMs?: number;
    /** A model is not retried later than this after its first failure. Default: 60,000. */
    windowMs?: number;
  };
  /**
   * Turns on compaction: the model is sent a summary in place of old messages. The context keeps the
   * originals. Off by default.
   */
  fold?: {
    /**
     * Fold when a request reaches this many tokens. Default: only when the provider refuses a request as too
     * long.
     */
    atTokens?: number;
    /** How many of the latest steps are never folded. Default: 2. */
    keepSteps?: number;
    /** The model sees only this many characters (code points) of each tool result. Default: all. */
    maxResultChars?: number;
    /** Gives the model a tool for reading what was folded or shortened. Default: `false`. */
    unfoldTool?: boolean;
    /** Your own function for writing the summary. Default: the model in `roles.summary` writes it. */
    summarize?(messages: Message[]): string | Promise<string>;
  };
  /** Keeps the text that had streamed before an abort, as an assistant message. Default: `false`. */
  keepPartial?: boolean;
  /**
   * Functions that observe or change a run. The hooks in an array are called in order, and each sees the changes of
   * those before it.
   */
  hooks?: HookSet | HookList<HookSet>;
  /**
   * The hooks `beforeStep` and `afterRun` receive the context, so an endpoint loads the whole conversation for them.
   * Set this to `false` if they read only what the model sees, which keeps a long conversation cheap. Default: `true`.
   */
  fullHistory?: boolean;
}

/** It declares that it has no hooks of its own, so that code which reads `options.hooks?.beforeRun` compiles. */
type HookList<HookSet> = readonly HookSet[] & NoHooks;
type NoHooks = { [Name in keyof Hooks]?: never };

/** The options of `new Agent`. All the options in `Settings` are allowed too. */
export interface AgentOptions<Deps = unknown, Output = Schema, HookSet = Hooks<Deps>>
  extends Settings<Deps, Output, HookSet> {
  /** The model to use, or a list of models to try in order. */
  model: ModelChoice;
  /** The registry in which the ids in `model` and `roles` are looked up. */
  models?: ModelRegistry;
  /** The agent's name in traces, and in the events and errors of a workflow. */
  name?: string;
}

/**
 * The options of one run. They override the agent's `Settings`. `timeouts`, `retry`, `roles`, `budget` and
 * `fold` are overridden key by key. An array of `hooks` is added after the agent's hooks.
 */
export interface RunOptions<Deps = unknown, Output = Schema, HookSet = Hooks<Deps>>
  extends Settings<Deps, Output, HookSet> {
  /** The conversation to continue. Default: a new context, which is returned as `result.context`. */
  context?: AgentContext;
  /** Aborts the run. The result then has the status `"aborted"`. */
  signal?: AbortSignal;
  /** Any value of yours, such as the user or a database. Tools and hooks receive it unchanged. */
  deps?: Deps;
}

/**
 * Your answers to the calls that a paused run is waiting for. Each key is an `id` from `pending`. If an id is
 * unknown or was already used, the run fails with `invalid_input` and none of the answers is applied.
 */
export interface Answers {
  /** Approves or denies calls. The model is told the `reason` for a denial. */
  decisions?: Record<string, boolean | { approved: boolean; reason?: string }>;
  /** The results of calls to tools that have no `execute`. Pass an `Error` to report a failure. */
  results?: Record<string, unknown>;
}
