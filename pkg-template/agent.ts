import { core, enter } from "./bridge/core.js";
import { encodeOptions } from "./bridge/options.js";
import { AgentError } from "./errors.js";
import { AgentRun } from "./run.js";
import type { Run } from "./types/events.js";
import type { Message, Part } from "./types/messages.js";
import type { AgentOptions, RunOptions } from "./types/options.js";

/** A model with its tools and settings. It keeps no history, so any number of runs can share it. */
export class Agent<Deps = unknown> {
  readonly name: string | undefined;
  readonly #options: AgentOptions<Deps>;

  /** Throws `invalid_config`, naming the field. */
  constructor(options: AgentOptions<Deps>) {
    this.#options = { ...options };
    this.name = this.#options.name;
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
  run(input: string | Part[] | Message[], options?: RunOptions<Deps>): Run {
    return new AgentRun(this.#options, input, options);
  }
}
