import type { Agent } from "../agent.js";
import { type AsToolOptions, childTool } from "../bridge/children.js";
import { canLoad, core, enter } from "../bridge/core.js";
import { encode, encodeWithin, isObject, LARGEST_REPLY_MB } from "../bridge/encode.js";
import { type Handler, runFacts } from "../bridge/handler.js";
import { hookSpecs } from "../bridge/hooks.js";
import { splitAnswers } from "../bridge/resume.js";
import { Table } from "../bridge/table.js";
import { definedTool } from "../bridge/tools.js";
import type { AgentContext } from "../context.js";
import { AgentRun, withContext } from "../run.js";
import type { WatchableRun } from "../types/events.js";
import type { Hooks } from "../types/hooks.js";
import type { Answers, RunOptions } from "../types/options.js";
import type { Schema } from "../types/schemas.js";
import type { Tool } from "../types/tools.js";

/** The second argument of a step that is a function. */
export interface StepContext<Deps = unknown> {
  /** Fires when the workflow is aborted. */
  signal: AbortSignal;
  /** The `deps` option of the run. */
  deps: Deps;
  /** The scopes of the step's input. */
  scopes: string[];
  /** The id that the conversation was opened with. */
  conversationId?: string;
}

/**
 * One step of a workflow: an agent, another workflow, or a function that returns JSON. An agent receives a
 * string input unchanged, and any other input as JSON text. A tool can be a step too: see `StepOrTool`.
 */
export type Step<Input = never, Output = unknown> =
  | Agent<unknown, Schema | undefined>
  | Workflow<Input, Output>
  | ((input: Input, context: StepContext<never>) => Output | Promise<Output>);

/** All that can stand where a step does. A tool's input is its arguments. */
export type StepOrTool<Input = never, Output = unknown> = Step<Input, Output> | Tool<Input>;

type UsageHooks = Pick<Hooks, "onUsage">;

/** The options of a workflow's run. For everything else, each agent uses its own settings. */
export interface WorkflowOptions
  extends Pick<RunOptions, "context" | "signal" | "deps" | "scope" | "budget"> {
  timeouts?: { runMs?: number };
  /** `onUsage` is called for the requests of all the workflow's agents. */
  hooks?: UsageHooks | readonly UsageHooks[];
}

/**
 * Steps that run in a fixed order. Create one with `sequence`, `parallel`, `branch`, `loop`, `map` or `fromDefinition`.
 */
export class Workflow<Input = unknown, Output = unknown> {
  readonly #arrangement: object;
  /**
   * Exists only for type checking: a workflow that needs more input must not pass for one that needs less.
   */
  declare readonly "~types"?: (input: Input) => Output;

  /** @internal */
  constructor(arrangement: object) {
    this.#arrangement = arrangement;
    if (!canLoad()) return;
    const table = new Table();
    const json = encode(this.$spec(), "invalid_config", table);
    enter(core(), (instance) => instance.checkProgram(table, json, true));
  }

  /**
   * Starts the workflow and returns at once. Await `.result` to wait for it. The events of its steps arrive
   * as `child` events.
   */
  run(input: Input, options?: WorkflowOptions): WatchableRun<Output> {
    const describe = (settings: object) => {
      const start = `"value":${encode(input, "invalid_input", undefined, "input")}`;
      return { program: this.$spec(), settings: settingsSpec(settings), start };
    };
    return new AgentRun(describe, options) as WatchableRun<Output>;
  }

  /** Continues after a pause, a crash, a failure or a limit. Finished steps do not run again. */
  resume(context: AgentContext, options?: Omit<WorkflowOptions, "context"> & Answers): WatchableRun<Output> {
    const describe = (all: object) => {
      const { settings, start } = splitAnswers(all);
      return { program: this.$spec(), settings: settingsSpec(settings), start };
    };
    return new AgentRun(describe, withContext(context, options)) as WatchableRun<Output>;
  }

  /** Returns a tool that runs this workflow on the string `input`. */
  asTool(options: AsToolOptions): Tool<{ input: string }> {
    return childTool(this as Workflow<unknown, Output>, options);
  }

  /** @internal */
  $spec(): { workflow: object } {
    return { workflow: this.#arrangement };
  }
}

function settingsSpec(settings: { hooks?: unknown }): object {
  return { ...settings, hooks: hookSpecs(settings.hooks) };
}

/** Gives `null` for anything that is no step, which the core then refuses by its place. */
export function stepSpec(step: unknown): unknown {
  if (step instanceof Workflow) return step.$spec().workflow;
  if (isObject(step) && ("parameters" in step || "inputSchema" in step)) return toolSpec(step as never);
  if (typeof step !== "function") return (step as Agent | undefined)?.$spec?.() ?? null;
  const call: Handler<{ input: unknown; scopes: string[] }> = async ({ input, scopes }, environment) => {
    const output = await step(input, { ...runFacts(environment), scopes });
    return encodeWithin(LARGEST_REPLY_MB, output, "invalid_output", undefined, "its output");
  };
  return { function: call, name: step.name };
}

function toolSpec(tool: Tool): object {
  return {
    name: tool.name,
    // A getter, since a tool can be a step before the core is loaded.
    get tool() {
      return definedTool(tool).definition;
    },
  };
}
