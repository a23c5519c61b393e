// Makes a workflow from a definition and the settings. `as-code.ts` writes the same as a program.

import { fromDefinition, type Workflow } from "agentfold/workflow";
import { faultInModel } from "../../state/fields";
import type { ModelSetting, Settings } from "../../state/settings";
import { buildRegistry, buildTools, routingOptions } from "../build";

/** A model that is half filled in stops only the workflows that name it. */
export function usableModels({ models }: Settings): ModelSetting[] {
  return models.filter((model) => !faultInModel(model));
}

export function agentOptionsOf(settings: Settings) {
  return { timeouts: routingOptions(settings).timeouts };
}

export function buildWorkflow(definition: unknown, settings: Settings): Workflow {
  const models = buildRegistry(settings, undefined, usableModels(settings));
  return fromDefinition(definition, {
    models,
    tools: buildTools(settings),
    agentOptions: agentOptionsOf(settings),
  });
}
