// Describes an agent's and a run's options to the core.

import { ModelRegistry } from "../models.js";
import { ToolRegistry } from "../tool.js";
import { copy, encodeWithin, isObject, LARGEST_REPLY_MB } from "./encode.js";
import { wrap } from "./handler.js";
import { hookSpecs } from "./hooks.js";
import { choiceSpec } from "./models.js";
import { outputSpec } from "./schema.js";
import { toolSpecs } from "./tools.js";

/** A copy of the options as they are now. Only registries stay live, and are read for each run. */
export function optionsSpec(options: object | undefined): object {
  const { model, models, roles, tools, hooks, output, fold, ...plain } = { ...options } as Record<
    string,
    unknown
  >;
  return {
    ...copy(plain),
    model: choiceSpec(model),
    models: models instanceof ModelRegistry ? { toJSON: () => models.$specs() } : models,
    roles: isObject(roles) ? mapValues(roles, choiceSpec) : roles,
    tools: tools instanceof ToolRegistry ? { toJSON: () => toolSpecs(tools) } : toolSpecs(tools),
    hooks: hookSpecs(hooks),
    fold: isObject(fold) ? foldSpec(fold) : fold,
    output: output == null ? undefined : outputSpec(output),
  };
}

function foldSpec(fold: Record<string, unknown>): object {
  const summarize = wrap(fold.summarize, async (messages) => {
    const summary = await (fold.summarize as (messages: unknown) => unknown)(messages);
    return encodeWithin(LARGEST_REPLY_MB, summary, "hook_failed");
  });
  return { ...fold, summarize };
}

function mapValues(object: object, change: (value: unknown) => unknown): object {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
}
