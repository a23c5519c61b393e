import { core, enter } from "./bridge/core.js";
import { encode, isObject } from "./bridge/encode.js";
import { adapterSpec, configSpec } from "./bridge/models.js";
import type { ModelAdapter, ModelConfig, ModelInfo, ModelTraits } from "./types/models.js";

/** Models by id. Every agent that uses a registry shares its models' limits. */
export class ModelRegistry {
  #specs: unknown[] = [];

  register(config: ModelConfig): this {
    return this.#add(isObject(config) ? configSpec(copy(config)) : config);
  }

  registerAdapter(id: string, adapter: ModelAdapter, traits?: ModelTraits): this {
    const own = copy({ ...traits, id });
    return this.#add(adapterSpec(adapter, own, own));
  }

  /** Throws `unknown_model`, naming the known ones. */
  get(id: string): ModelInfo {
    return describe(this.#specs, String(id))[0] as ModelInfo;
  }

  list(): ModelInfo[] {
    return describe(this.#specs);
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

/** A copy at every depth, so that changing the original later changes no model's clearance. */
function copy<Config>(config: Config): Config {
  const table: unknown[] = [];
  return JSON.parse(
    encode(config, "invalid_config", table),
    (_key, value) => table[value?.$function] ?? value,
  );
}
