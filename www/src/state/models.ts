// Changes to a model, and to all that refers to it.

import { hideSecrets, placeholdersIn } from "./base-url";
import { forgetSecrets, giveSecrets, isKept, secretsOf } from "./keys";
import { change, DEFAULTS, type ModelSetting, type Settings, settings } from "./settings";
import { renameModelInWorkflows } from "./workflows/library";

export function changeModel({ uid }: ModelSetting, changes: Partial<ModelSetting>): void {
  change({ models: modelsWith(uid, changes) });
}

/** What could be a credential goes to the keys, and not into the settings. */
export function changeBaseURL(model: ModelSetting, text: string, keep = isKept(model)): void {
  const { url, hidden, key } = hideSecrets(text);
  const changed = { ...model, baseURL: url };
  if (key || Object.keys(hidden).length > 0) {
    const known = secretsOf(changed);
    const parts = Object.entries({ ...known.hidden, ...hidden });
    const inUse = parts.filter(([placeholder]) => placeholdersIn(url).includes(placeholder));
    giveSecrets(changed, { key: key || known.key, hidden: Object.fromEntries(inUse) }, keep);
  }
  changeModel(model, { baseURL: url });
}

export function renameModel({ uid, id }: ModelSetting, newId: string): void {
  change({ models: modelsWith(uid, { id: newId }), ...referencesAfter(id, newId) });
  renameModelInWorkflows(id, newId);
}

export function removeModel(model: ModelSetting): void {
  // Another tab may have renamed it while this one asked.
  const { models } = settings.value;
  const current = models.find(({ uid }) => uid === model.uid);
  forgetSecrets(model);
  if (current)
    change({ models: models.filter((other) => other !== current), ...referencesAfter(current.id) });
}

function modelsWith(uid: string, changes: Partial<ModelSetting>): ModelSetting[] {
  return settings.value.models.map((model) => (model.uid === uid ? { ...model, ...changes } : model));
}

/** Without `newId` the references go, or the next model to get this id would inherit them. */
function referencesAfter(id: string, newId?: string): Pick<Settings, "chains" | "memory"> {
  const { chains, memory } = settings.value;
  const replaced = (ids: string[]) => ids.flatMap((other) => (other === id ? (newId ?? []) : other));
  const embedding = newId ? { ...memory.embedding, serverId: newId } : DEFAULTS.memory.embedding;
  return {
    chains: {
      model: replaced(chains.model),
      text: replaced(chains.text),
      tools: replaced(chains.tools),
      summary: replaced(chains.summary),
    },
    memory: memory.embedding.serverId === id ? { ...memory, embedding } : memory,
  };
}
