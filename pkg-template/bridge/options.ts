// Describes an agent's and a run's options to the core.

import { ModelRegistry } from "../models.js";
import { encode, encodeWithin, isObject, LARGEST_REPLY_MB } from "./encode.js";
import { wrap } from "./handler.js";
import { hookSpecs } from "./hooks.js";
import { choiceSpec } from "./models.js";
import { outputSpec } from "./schema.js";
import type { Table } from "./table.js";
import { toolSpecs } from "./tools.js";

/** Encode it at once, since it shares objects with `options`. Registries are read again for each run. */
export function optionsSpec(options: object | undefined): object {
  const { model, models, roles, tools, hooks, output, fold, ...plain } = { ...options } as Record<
    string,
    unknown
  >;
  return {
    ...plain,
    model: choiceSpec(model),
    models: models instanceof ModelRegistry ? { $registry: models.$describe } : models,
    roles: isObject(roles) ? mapValues(roles, choiceSpec) : roles,
    tools: toolSpecs(tools),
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

/** What the core runs: `program` is `{ agent }` or `{ workflow }`, and `settings` are those of this one run. */
export function encodeProgram(program: object, settings: object, table: Table): string {
  // Apart, so that the path in an error starts at the caller's own options.
  const run = encode(settings, "invalid_config", table);
  return `{"run":${run},${encode(program, "invalid_config", table).slice(1)}`;
}
