// The conversations in IndexedDB.

import { AgentContext } from "agentfold";
import { createChat } from "agentfold/page";
import { agentForRun, onEvent } from "./actions";
import { context, conversationId, showChat } from "./chat";
import { downloadJson } from "./download";
import { listings, noteUse } from "./listings";
import { persisted } from "./persisted";
import { attempt, problem, STORAGE_ADVICE } from "./problem";
import { store } from "./store";

const lastOpened = persisted("conversation", "");

/** The fragment keeps each tab on its own conversation through a reload. */
export function openFirstConversation(): void {
  openConversation(location.hash.slice(1) || lastOpened.value || undefined);
}

/** Without an id, starts a new one. */
export function openConversation(id: string = crypto.randomUUID()): void {
  problem.value = undefined;
  showChat(
    id,
    createChat(() => agentForRun(id), { store, id, onEvent: (event) => onEvent(id, event) }),
  );
  lastOpened.value = id;
  history.replaceState(null, "", `#${id}`);
}

export function deleteConversation(id: string): Promise<void> {
  return attempt({ title: "The conversation could not be deleted", advice: STORAGE_ADVICE }, async () => {
    await store.delete(id);
    listings.value = listings.value.filter((listing) => listing.id !== id);
    if (conversationId.value === id) openConversation();
  });
}

export function exportConversation(): void {
  downloadJson("conversation.json", context.value);
}

export function importConversation(file: File): Promise<void> {
  const title = `${file.name} could not be imported`;
  const advice =
    "Choose a conversation: a file from Export, or what JSON.stringify(context) gives in your program.";
  return attempt({ title, advice }, async () => {
    const checked = AgentContext.fromJSON(await file.text()).toJSON();
    const { version, head, records } = checked as { version: number; head: string; records: object[] };
    const id = crypto.randomUUID();
    // A store holds the same records, each with the version: see docs/reference/format.md.
    const stored = records.map((record) => JSON.stringify({ version, ...record }));
    await store.append(id, 0, stored);
    const imported = await AgentContext.open(store, id);
    imported.restore(head);
    await imported.save();
    noteUse(id, file.name);
    openConversation(id);
  });
}
