// The copilot's two memories: the help pages, and the user's preferences.

import type { ModelChoice } from "agentfold";
import { Memory, type MemoryDocument } from "agentfold/memory";
import { helpPages } from "./help-pages";
import { store } from "./store";

const byWords = open().then(async (memories) => {
  await updateHelp(memories.help);
  return memories;
});
let current = byWords;

// These are functions, so that the agent follows when search by meaning is switched on or off.
export const helpMemory = async () => (await current).help;
export const preferenceMemory = async () => (await current).preferences;

/** Embeds whatever has no vector yet, and searches with `embed` until `signal` aborts. */
export async function searchWith(embed: ModelChoice, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  current = byWords.then(() => open(embed));
  signal.addEventListener("abort", () => {
    current = byWords;
  });
  const { help, preferences } = await current;
  await help.embedMissing({ signal });
  await preferences.embedMissing({ signal });
}

export async function listAll(memory: Memory, cursor?: string): Promise<MemoryDocument[]> {
  const page = await memory.list({ cursor });
  return page.cursor ? [...page.documents, ...(await listAll(memory, page.cursor))] : page.documents;
}

async function open(embed?: ModelChoice) {
  const help = await Memory.open(store, "help", { embed });
  const preferences = await Memory.open(store, "preferences", { embed });
  return { help, preferences };
}

/** Makes the memory match the folder. A page that has not changed is not written again, and keeps its vectors. */
async function updateHelp(help: Memory): Promise<void> {
  const wantedIds = new Set(helpPages.map(({ id }) => id));
  const storedIds = (await listAll(help)).map(({ id }) => id);
  await help.delete(storedIds.filter((id) => !wantedIds.has(id)));
  await help.add(helpPages);
}
