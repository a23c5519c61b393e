import { core, enter } from "./bridge/core.js";
import { define, encode, isObject } from "./bridge/encode.js";
import { type Job, launch } from "./bridge/job.js";
import { adapterSpec, configSpec, providerToolsOf } from "./bridge/models.js";
import { type Definition, type Describe, Table } from "./bridge/table.js";
import type { ModelAdapter, ModelConfig, ModelInfo, ModelTraits } from "./types/models.js";

/** Holds models by id. An agent that uses a registry also sees the models that you register later. */
export class ModelRegistry {
  #specs: unknown[] = [];
  /** Of the models as they are now, once a run has asked for it. */
  #definition: Definition | undefined;

  /** Adds a model under its `id`, or else under its `model` name. */
  register(config: ModelConfig): this {
    return this.#add(isObject(config) ? configSpec(config, {}) : config);
  }

  /**
   * Adds an adapter. Its scopes, limits and price are read from `traits`, not from the adapter. It keeps its own
   * `providerTools`, unless `traits` has some.
   */
  registerAdapter(id: string, adapter: ModelAdapter, traits?: ModelTraits): this {
    const providerTools = providerToolsOf(Object(adapter), traits?.providerTools);
    return this.#add(adapterSpec(adapter, { ...traits, id, providerTools }, {}));
  }

  /** Returns whether a model with this id is registered. */
  has(id: string): boolean {
    return this.#indexOf(id) >= 0;
  }

  /** Removes a model, and returns whether it was registered. Runs that have started keep the model. */
  delete(id: string): boolean {
    const found = this.#indexOf(id);
    this.#specs = this.#specs.filter((_, index) => index !== found);
    this.#definition = undefined;
    return found >= 0;
  }

  /** Describes one model. Throws `unknown_model` if the id is not registered. */
  get(id: string): ModelInfo {
    return listModels(this.#specs, String(id))[0] as ModelInfo;
  }

  /** Describes all the registered models. */
  list(): ModelInfo[] {
    return listModels(this.#specs);
  }

  /**
   * Opens a connection to each model's server, so that the first run starts sooner. It spends no tokens. `ok`
   * is false if the server could not be reached or refused the key.
   */
  warmup(): Promise<{ id: string; ok: boolean; ms: number }[]> {
    return new Promise((resolve, reject) => {
      const table = new Table();
      const json = encode(this.#specs, "invalid_config", table);
      const instance = core();
      const run = enter(instance, ({ CoreRun }) => CoreRun.warmUp(table, json));
      launch({
        instance,
        run,
        environment: { table },
        onResult: resolve as Job["onResult"],
        onError: reject,
      });
    });
  }

  /** @internal */
  get $describe(): Describe {
    return (table) => {
      this.#definition ??= define(this.#specs);
      return encode(this.#definition, "invalid_config", table);
    };
  }

  #indexOf(id: string): number {
    return this.list().findIndex((model) => model.id === String(id).trim());
  }

  #add(spec: unknown): this {
    const specs = [...this.#specs, spec];
    listModels(specs);
    this.#specs = specs;
    this.#definition = undefined;
    return this;
  }
}

function listModels(specs: unknown[], id?: string): ModelInfo[] {
  const json = encode(specs, "invalid_config", new Table());
  return JSON.parse(enter(core(), (instance) => instance.listModels(json, id)));
}
