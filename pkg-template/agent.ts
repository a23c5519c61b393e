import { type AsToolOptions, childTool } from "./bridge/children.js";
import { core, enter } from "./bridge/core.js";
import { define, encode } from "./bridge/encode.js";
import { encodeMessages } from "./bridge/foreign.js";
import { optionsSpec } from "./bridge/options.js";
import { splitAnswers } from "./bridge/resume.js";
import { type Definition, Table } from "./bridge/table.js";
import type { AgentContext } from "./context.js";
import { type EmbedOptions, embed } from "./embed.js";
import { AgentRun, withContext } from "./run.js";
import type { WatchableRun } from "./types/events.js";
import type { Accepted } from "./types/hooks.js";
import type { Message, Part } from "./types/messages.js";
import type { AgentOptions, Answers, RunOptions } from "./types/options.js";
import type { Infer, Schema } from "./types/schemas.js";
import type { Tool } from "./types/tools.js";

/**
 * A model together with its tools and settings. An agent keeps no history, so you can create it once and use
 * it for any number of conversations.
 */
export class Agent<Deps = unknown, const Output extends Schema | undefined = Schema | undefined> {
  readonly name: string | undefined;
  /** Exists only for type inference. It has no value. */
  declare readonly "~output"?: [Output];
  readonly #definition: Definition;

  /** Throws `invalid_config` if an option is wrong or unknown. The message names the option. */
  constructor(options: AgentOptions<Deps, Output, Accepted<Deps>["hooks"]>) {
    this.#definition = define(optionsSpec(options));
    this.name = options?.name;
    const table = new Table();
    const json = encode({ agent: this.#definition }, "invalid_config", table);
    enter(core(), (instance) => instance.checkProgram(table, json, options?.models !== undefined));
  }

  /**
   * Starts a run and returns at once. `await agent.run(…)` does not wait for the answer. Write
   * `await agent.run(…).result`, or read the events with `for await`.
   *
   * This method never throws. If the run fails, `result` rejects and the `for await` loop throws.
   */
  run<const RunOutput extends Schema | undefined = Output>(
    input: string | Part[] | Message[],
    options?: RunOptions<Deps, RunOutput, Accepted<Deps>["hooks"]>,
  ): WatchableRun<Infer<RunOutput>> {
    const describe = (settings: object) => ({
      program: { agent: this.#definition },
      settings: optionsSpec(settings),
      start: `"input":${encodeMessages(input, "input")}`,
    });
    return new AgentRun(describe, options as RunOptions) as WatchableRun<Infer<RunOutput>>;
  }

  /**
   * Continues a run that was paused, aborted, stopped by a limit, failed, or was interrupted by a crash. Like
   * `run`, it returns at once.
   *
   * After a pause or a crash, the run keeps its scopes, `maxSteps` and budget. Pass any other run options
   * again, such as `deps` and `hooks`.
   */
  resume<const RunOutput extends Schema | undefined = Output>(
    context: AgentContext,
    // Without `NoInfer`, an agent that is created inside a call of `createHandler` would get `undefined` as `Deps`.
    options?: Omit<RunOptions<NoInfer<Deps>, RunOutput, Accepted<Deps>["hooks"]>, "context"> & Answers,
  ): WatchableRun<Infer<RunOutput>> {
    const describe = (all: object) => {
      const { settings, start } = splitAnswers(all);
      return { program: { agent: this.#definition }, settings: optionsSpec(settings), start };
    };
    return new AgentRun(describe, withContext(context, options)) as WatchableRun<Infer<RunOutput>>;
  }

  /**
   * Returns a tool that runs this agent as a sub-agent. The sub-agent sees only the tool's `input`, and the
   * calling model sees only the sub-agent's answer.
   */
  asTool(options: AsToolOptions): Tool<{ input: string }> {
    return childTool(this, options);
  }

  /**
   * Returns one embedding for each text, in order. The model is `roles.embed`, or else `model`. If `signal`
   * aborts, the promise rejects with the signal's reason.
   *
   * The array's `model` is the id of the model that made the vectors, which tells you if a fallback was used.
   */
  embed(
    texts: readonly string[],
    options?: EmbedOptions,
  ): Promise<Float32Array[] & { readonly model?: string }> {
    return embed(this.#definition, texts, options);
  }

  /** @internal */
  $spec(): object {
    return { agent: this.#definition, name: this.name };
  }
}
