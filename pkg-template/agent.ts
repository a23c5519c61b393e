import { type AsToolOptions, childTool } from "./bridge/children.js";
import { core, enter } from "./bridge/core.js";
import { define, encode } from "./bridge/encode.js";
import { optionsSpec } from "./bridge/options.js";
import { splitAnswers } from "./bridge/resume.js";
import { type Definition, Table } from "./bridge/table.js";
import type { AgentContext } from "./context.js";
import { type EmbedOptions, embed } from "./embed.js";
import { AgentRun, withContext } from "./run.js";
import type { Run } from "./types/events.js";
import type { Message, Part } from "./types/messages.js";
import type { AgentOptions, Answers, RunOptions } from "./types/options.js";
import type { Infer, Schema } from "./types/schemas.js";
import type { Tool } from "./types/tools.js";

/** A model with its tools and settings. It keeps no history, so any number of runs can share it. */
export class Agent<Deps = unknown, const Output extends Schema | undefined = Schema | undefined> {
  readonly name: string | undefined;
  /** Only carries the type of the output. */
  declare readonly "~output"?: [Output];
  readonly #definition: Definition;

  /** Throws `invalid_config`, naming the field. */
  constructor(options: AgentOptions<Deps, Output>) {
    this.#definition = define(optionsSpec(options));
    this.name = options?.name;
    const table = new Table();
    const json = encode({ agent: this.#definition }, "invalid_config", table);
    enter(core(), (instance) => instance.checkProgram(table, json, options?.models !== undefined));
  }

  /** Never throws: a failure arrives through the `Run`. */
  run<const RunOutput extends Schema | undefined = Output>(
    input: string | Part[] | Message[],
    options?: RunOptions<Deps, RunOutput>,
  ): Run<Infer<RunOutput>> {
    const describe = (settings: object) => ({
      program: { agent: this.#definition },
      settings: optionsSpec(settings),
      start: `"input":${encode(input, "invalid_input", undefined, "input")}`,
    });
    return new AgentRun(describe, options as RunOptions) as Run<Infer<RunOutput>>;
  }

  /**
   * Goes on with a context that does not end in a final answer. After a pause or a crash, the scopes, limits,
   * steps and spend come from the context: pass the rest again.
   */
  resume<const RunOutput extends Schema | undefined = Output>(
    context: AgentContext,
    options?: Omit<RunOptions<Deps, RunOutput>, "context"> & Answers,
  ): Run<Infer<RunOutput>> {
    const describe = (all: object) => {
      const { settings, start } = splitAnswers(all);
      return { program: { agent: this.#definition }, settings: optionsSpec(settings), start };
    };
    return new AgentRun(describe, withContext(context, options)) as Run<Infer<RunOutput>>;
  }

  /** A tool that takes `{ input: string }` and runs this agent on it. Its caller's model sees only the answer. */
  asTool(options: AsToolOptions): Tool<{ input: string }> {
    return childTool(this, options);
  }

  /** One vector for each text, in order, and all from one model. An abort rejects with the signal's reason. */
  embed(texts: readonly string[], options?: EmbedOptions): Promise<Float32Array[]> {
    return embed(this.#definition, texts, options);
  }

  /** @internal */
  $spec(): object {
    return { agent: this.#definition, name: this.name };
  }
}
