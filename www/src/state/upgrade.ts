// Brings the settings of an earlier version of the page up to date.

import { isRecord } from "./repair";
import type { ModelSetting, Settings, ToolSetting } from "./settings";
import { uniqueName } from "./unique-name";

export const VERSION = 2;

/** Version 1 stored these numbers whether or not the user had chosen them. */
const OLD_FOLD = { atTokens: 900, keepSteps: 1 };

export function upgrade(settings: Settings, stored: unknown): Settings {
  const models = settings.models.map(completed);
  const tools = withUniqueNames(settings.tools);
  const isOld = isRecord(stored) && stored.version === undefined;
  return { ...settings, models, tools, fold: isOld ? chosenPartOf(settings.fold) : settings.fold };
}

/** In version 1, an id never changed, and began with the name of its preset. */
function completed(model: ModelSetting): ModelSetting {
  const hasSmallWindow = /^(local|ollama)\b/.test(model.id);
  return model.uid ? model : { ...model, uid: model.id, hasSmallWindow };
}

function chosenPartOf(fold: Settings["fold"]): Settings["fold"] {
  if (fold.atTokens !== OLD_FOLD.atTokens) return fold;
  return fold.keepSteps === OLD_FOLD.keepSteps ? {} : { keepSteps: fold.keepSteps };
}

/** No run starts with two tools of one name. An exact copy is dropped, and any other is renamed. */
function withUniqueNames(tools: ToolSetting[]): ToolSetting[] {
  const distinct = [...new Map(tools.map((tool) => [JSON.stringify(tool), tool])).values()];
  const taken = distinct.map(({ name }) => name);
  return distinct.map((tool, index) => {
    if (taken.indexOf(tool.name) === index) return tool;
    const name = uniqueName(tool.name, taken, "_");
    taken.push(name);
    return { ...tool, name };
  });
}
