// The memory in IndexedDB, opened with the embedding model that the settings name.

import { Memory } from "agentfold/memory";
import { configWithSecrets } from "../keys";
import { embeddingModelOf, settings } from "../settings";
import { store } from "../store";

export const MEMORY_NAME = "playground";

let opened: { configuration: string; memory: Promise<Memory> } | undefined;

/** Opening loads every document, so it is done again only for another model or key. */
export function openMemory(): Promise<Memory> {
  const model = embeddingModelOf(settings.peek());
  const embed = model && configWithSecrets(model);
  const configuration = JSON.stringify({ embed });
  if (opened?.configuration === configuration) return opened.memory;

  const memory = Memory.open(store, MEMORY_NAME, { embed });
  opened = { configuration, memory };
  // The caller reports the failure, and the next one tries again.
  memory.catch(() => {
    if (opened?.memory === memory) opened = undefined;
  });
  return memory;
}
