import type { AsToolOptions } from "../bridge/children.js";
import type { AgentContext } from "../context.js";
import type { Needs, OptionsWithDeps } from "../types/deps.js";
import type { WatchableRun } from "../types/events.js";
import type { Answers } from "../types/options.js";
import type { Tool } from "../types/tools.js";
import type { TypedTool } from "../types/typed-tool.js";
import type { StepContext, Workflow, WorkflowOptions } from "./workflow.js";

/** A workflow that has an agent from `withTypes` among its steps. Its runs require the `deps` of all its steps. */
export interface TypedWorkflow<Input = unknown, Output = unknown, Deps = unknown>
  extends Workflow<Input, Output> {
  /** Exists only for type checking. It has no value. */
  readonly "~needs"?: (deps: Deps) => void;
  /** Starts the workflow and returns at once. Await `.result` to wait for it. */
  run(input: Input, ...options: OptionsWithDeps<WorkflowOptions, Deps>): WatchableRun<Output>;
  /** Continues after a pause, a crash, a failure or a limit. Finished steps do not run again. */
  resume(
    context: AgentContext,
    ...options: OptionsWithDeps<Omit<WorkflowOptions, "context"> & Answers, Deps>
  ): WatchableRun<Output>;
  /** Returns a tool that runs this workflow on the string `input`. The tool needs this workflow's `deps`. */
  asTool(options: AsToolOptions): TypedTool<{ input: string }, Deps, Promise<unknown>>;
}

/**
 * Infers `Mark` from a step that has `Needs`. A conditional type on the step would stay open in generic code, which
 * could then no longer run or nest the workflow.
 */
export type Marked<Mark> = object & { readonly "~needs"?: (deps: never) => Mark };

/** The workflow that a union of steps makes. */
export type Combined<Mark, Steps, Input, Output> = [Mark] extends [never]
  ? Workflow<Input, Output>
  : TypedWorkflow<Input, Output, DepsOf<Steps>>;

/** The intersection of what the steps need. */
type DepsOf<Steps> = (Steps extends unknown ? (deps: StepDeps<Steps>) => void : never) extends (
  deps: infer All,
) => void
  ? All
  : never;

/** A function that does not name its deps has `never` for them. */
type StepDeps<Step> = Step extends (input: never, context: StepContext<infer Deps>) => unknown
  ? [Deps] extends [never]
    ? unknown
    : Deps
  : Step extends Tool<infer _Args, infer Deps>
    ? Deps
    : Step extends Needs<infer Deps>
      ? Deps
      : unknown;
