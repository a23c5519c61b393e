// Describes an agent's and a run's options to the core.

import type { ModelRegistry } from "../models.js";
import { encode, isObject, type Table } from "./encode.js";
import { hookSpecs } from "./hooks.js";
import { choiceSpec } from "./models.js";
import { toolSpecs } from "./tools.js";

export function encodeOptions(agent: object, run: object, table: Table): string {
  return encode({ agent: optionsSpec(agent), run: optionsSpec(run) }, "invalid_config", table);
}

function optionsSpec(options: object): object {
  const { model, models, roles, tools, hooks } = options as Record<string, unknown>;
  return {
    ...options,
    model: choiceSpec(model),
    models: (models as ModelRegistry | undefined)?.$specs?.() ?? models,
    roles: isObject(roles) ? mapValues(roles, choiceSpec) : roles,
    tools: toolSpecs(tools),
    hooks: hookSpecs(hooks),
  };
}

function mapValues(object: object, change: (value: unknown) => unknown): object {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
}
