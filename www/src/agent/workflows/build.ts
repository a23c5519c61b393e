// Makes a workflow from a definition and the settings. `as-code.ts` writes the same as a program.

import { fromDefinition, type Workflow } from "agentfold/workflow";
import { faultInModel } from "../../state/fields";
import type { ModelSetting, Settings } from "../../state/settings";
import { type DraftDefinition, namesIn } from "../../state/workflows/tree";
import { buildRegistry, buildTools, routingOptions } from "../build";

/** A model that is half filled in stops only the workflows that name it. */
function usableModels({ models }: Settings): ModelSetting[] {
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

/** So that a waiting call can be denied once its tool is gone. A stand-in asks first too, and nothing can approve it. */
export function withStandIns(definition: DraftDefinition, settings: Settings): Settings {
  const present = settings.tools.filter(({ isOn }) => isOn);
  const missing = namesIn(definition, ["tool", "tools"]).filter(
    (name) => !present.some((tool) => tool.name === name),
  );
  const standIn = {
    description: "",
    parameters: { type: "object" },
    code: "() => null",
    isOn: true,
    needsApproval: true,
  };
  return { ...settings, tools: [...present, ...missing.map((name) => ({ ...standIn, name }))] };
}
