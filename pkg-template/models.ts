import { core, enter } from "./bridge/core.js";
import { encode, isObject, type Table } from "./bridge/encode.js";
import { type Job, launch } from "./bridge/job.js";
import { adapterSpec, configSpec } from "./bridge/models.js";
import type { ModelAdapter, ModelConfig, ModelInfo, ModelTraits } from "./types/models.js";

/** Models by id. Every agent that uses a registry shares its models' limits. */
export class ModelRegistry {
  #specs: unknown[] = [];

  register(config: ModelConfig): this {
    return this.#add(isObject(config) ? configSpec(config, {}) : config);
  }

  registerAdapter(id: string, adapter: ModelAdapter, traits?: ModelTraits): this {
    return this.#add(adapterSpec(adapter, { ...traits, id }, {}));
  }

  /** Throws `unknown_model`, naming the known ones. */
  get(id: string): ModelInfo {
    return describe(this.#specs, String(id))[0] as ModelInfo;
  }

  list(): ModelInfo[] {
    return describe(this.#specs);
  }

  /** Opens a connection to each model's server, and spends no tokens. `ok` is false if it or the key failed. */
  warmup(): Promise<{ id: string; ok: boolean; ms: number }[]> {
    return new Promise((resolve, reject) => {
      const table: Table = [];
      const json = encode(this.#specs, "invalid_config", table);
      const instance = core();
      const run = enter(instance, ({ CoreRun }) => CoreRun.warmUp(json));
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
  $specs(): unknown[] {
    return this.#specs;
  }

  #add(spec: unknown): this {
    const specs = [...this.#specs, spec];
    describe(specs);
    this.#specs = specs;
    return this;
  }
}

function describe(specs: unknown[], id?: string): ModelInfo[] {
  const json = encode(specs, "invalid_config", []);
  return enter(core(), (instance) => instance.listModels(json, id));
}
