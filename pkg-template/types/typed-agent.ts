import type { Agent } from "../agent.js";
import type { AsToolOptions } from "../bridge/children.js";
import type { AgentContext } from "../context.js";
import type { Checked, OptionsWithDeps } from "./deps.js";
import type { WatchableRun } from "./events.js";
import type { Message, Part } from "./messages.js";
import type { AgentOptions, Answers, RunOptions } from "./options.js";
import type { Infer, Schema } from "./schemas.js";
import type { TypedTool } from "./typed-tool.js";

/** An agent from `withTypes`. Its runs require `deps`, unless `Deps` allows `undefined`. */
export interface TypedAgent<Deps = unknown, Output extends Schema | undefined = Schema | undefined>
  extends Agent<Deps, Output> {
  /** Exists only for type checking. It has no value. */
  readonly "~needs"?: (deps: Deps) => void;
  /** Starts a run and returns at once. Await `.result` to wait for the answer. */
  run<const RunOutput extends Schema | undefined = Output>(
    input: string | Part[] | Message[],
    ...options: OptionsWithDeps<Checked<RunOptions<Deps, RunOutput>, Deps>, Deps>
  ): WatchableRun<Infer<RunOutput>>;
  /** Continues a run that was paused, aborted, stopped by a limit, failed, or was interrupted by a crash. */
  resume<const RunOutput extends Schema | undefined = Output>(
    context: AgentContext,
    ...options: OptionsWithDeps<Checked<Omit<RunOptions<Deps, RunOutput>, "context">, Deps> & Answers, Deps>
  ): WatchableRun<Infer<RunOutput>>;
  /** Returns a tool that runs this agent as a sub-agent. The tool needs this agent's `deps`. */
  asTool(options: AsToolOptions): TypedTool<{ input: string }, Deps, Promise<unknown>>;
}

/** The `Agent` class that `withTypes` returns. Its tools and hooks may need no more than `Deps`. */
export interface TypedAgentClass<Deps = unknown> {
  /** Throws `invalid_config` if an option is wrong or unknown. The message names the option. */
  new <const Output extends Schema | undefined = Schema | undefined>(
    options: Checked<AgentOptions<Deps, Output>, Deps>,
  ): TypedAgent<Deps, Output>;
}
