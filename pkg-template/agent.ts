import { core, enter } from "./bridge/core.js";
import { encodeOptions, optionsSpec } from "./bridge/options.js";
import { type EmbedOptions, embed } from "./embed.js";
import { AgentError } from "./errors.js";
import { AgentRun } from "./run.js";
import type { Run } from "./types/events.js";
import type { Message, Part } from "./types/messages.js";
import type { AgentOptions, RunOptions } from "./types/options.js";
import type { Infer, Schema } from "./types/schemas.js";

/** A model with its tools and settings. It keeps no history, so any number of runs can share it. */
export class Agent<Deps = unknown, const Output extends Schema | undefined = Schema | undefined> {
  readonly name: string | undefined;
  readonly #options: object;

  /** Throws `invalid_config`, naming the field. */
  constructor(options: AgentOptions<Deps, Output>) {
    this.#options = optionsSpec(options);
    this.name = options?.name;
    const json = encodeOptions(this.#options, {}, []);
    try {
      enter(core(), (instance) => instance.checkAgent(json));
    } catch (error) {
      // The model may be registered by the time that a run needs it.
      const mayCome = error instanceof AgentError && error.code === "unknown_model" && options.models;
      if (!mayCome) throw error;
    }
  }

  /** Never throws: a failure arrives through the `Run`. */
  run<const RunOutput extends Schema | undefined = Output>(
    input: string | Part[] | Message[],
    options?: RunOptions<Deps, RunOutput>,
  ): Run<Infer<RunOutput>> {
    return new AgentRun(this.#options, input, options as RunOptions) as Run<Infer<RunOutput>>;
  }

  /** One vector for each text, in order, and all from one model. An abort rejects with the signal's reason. */
  embed(texts: readonly string[], options?: EmbedOptions): Promise<Float32Array[]> {
    return embed(this.#options, texts, options);
  }
}
