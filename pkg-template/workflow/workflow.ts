import type { Agent } from "../agent.js";
import { type AsToolOptions, childTool } from "../bridge/children.js";
import { canLoad, core, enter } from "../bridge/core.js";
import { encode, encodeWithin, LARGEST_REPLY_MB } from "../bridge/encode.js";
import type { Handler } from "../bridge/handler.js";
import { splitAnswers } from "../bridge/resume.js";
import { Table } from "../bridge/table.js";
import type { AgentContext } from "../context.js";
import { AgentRun, withContext } from "../run.js";
import type { Run } from "../types/events.js";
import type { Answers, RunOptions } from "../types/options.js";
import type { Schema } from "../types/schemas.js";
import type { Tool } from "../types/tools.js";

/** The second argument of a step that is a function. */
export interface StepContext<Deps = unknown> {
  signal: AbortSignal;
  deps: Deps;
  /** The labels on the input. */
  scopes: string[];
}

/** It sees only its input, and its output is JSON. An agent is given a string as it is, and anything else as JSON. */
export type Step<Input = never, Output = unknown> =
  | Agent<never, Schema | undefined>
  | Workflow<Input, Output>
  | ((input: Input, context: StepContext<never>) => Output | Promise<Output>);

/** The options of a workflow's run. Its agents keep their own for the rest. */
export interface WorkflowOptions
  extends Pick<RunOptions, "context" | "signal" | "deps" | "scope" | "budget"> {
  timeouts?: { runMs?: number };
}

/** Steps in a fixed arrangement. `sequence`, `parallel`, `branch` and `loop` make one. */
export class Workflow<Input = unknown, Output = unknown> {
  readonly #arrangement: object;
  /** Only carries the type, and keeps a workflow that needs more from passing for one that needs less. */
  declare readonly "~types"?: (input: Input) => Output;

  /** @internal */
  constructor(arrangement: object) {
    this.#arrangement = arrangement;
    if (!canLoad()) return;
    const table = new Table();
    const json = encode(this.$spec(), "invalid_config", table);
    enter(core(), (instance) => instance.checkProgram(table, json, true));
  }

  /** Never throws: a failure arrives through the `Run`. Its steps' events come as `child`. */
  run(input: Input, options?: WorkflowOptions): Run<Output> {
    const describe = (settings: object) => {
      const start = `"value":${encode(input, "invalid_input", undefined, "input")}`;
      return { program: this.$spec(), settings, start };
    };
    return new AgentRun(describe, options) as Run<Output>;
  }

  /** Goes on from a pause, a crash, a failure or a limit. Steps that have finished do not run again. */
  resume(context: AgentContext, options?: Omit<WorkflowOptions, "context"> & Answers): Run<Output> {
    const describe = (all: object) => ({ program: this.$spec(), ...splitAnswers(all) });
    return new AgentRun(describe, withContext(context, options)) as Run<Output>;
  }

  /** The tool takes `{ input: string }`. */
  asTool(options: AsToolOptions): Tool<{ input: string }> {
    return childTool(this as Workflow<unknown, Output>, options);
  }

  /** @internal */
  $spec(): { workflow: object } {
    return { workflow: this.#arrangement };
  }
}

/** Anything that is no step stays as it is, for the core to refuse by its place. */
export function stepSpec(step: unknown): unknown {
  if (step instanceof Workflow) return step.$spec().workflow;
  if (typeof step !== "function") return (step as Agent | undefined)?.$spec?.() ?? null;
  const call: Handler<{ input: unknown; scopes: string[] }> = async ({ input, scopes }, { signal, deps }) => {
    const output = await step(input, { signal, deps, scopes });
    return encodeWithin(LARGEST_REPLY_MB, output, "invalid_output", undefined, "its output");
  };
  return { function: call, name: step.name };
}
