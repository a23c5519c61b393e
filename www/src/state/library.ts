// The conversations in IndexedDB.

import { AgentContext } from "agentfold";
import { indexedDBStore } from "agentfold/stores";
import { conversation, refresh, show } from "./conversation";
import { persisted } from "./persisted";
import { attempt } from "./problem";

const store = indexedDBStore("agentfold-playground");
const lastOpened = persisted("conversation", "");

export interface Listing {
  id: string;
  title: string;
  usedAt: number;
}

/** Newest first. Titles are kept here, since listing them must not load every history. */
export const listings = persisted<Listing[]>("conversations", [], {
  example: [{ id: "", title: "", usedAt: 0 }],
});

const STORAGE_ADVICE = "Allow this site to store data, or start a new conversation.";

/** The fragment keeps each tab on its own conversation through a reload. */
export function openFirstConversation(): Promise<void> {
  return openConversation(location.hash.slice(1) || lastOpened.value || undefined);
}

/** Without an id, starts a new one. */
export function openConversation(id: string = crypto.randomUUID()): Promise<void> {
  return attempt({ title: "The conversation could not be opened", advice: STORAGE_ADVICE }, () => load(id));
}

export async function load(id: string): Promise<void> {
  show(id, await AgentContext.open(store, id));
  lastOpened.value = id;
  history.replaceState(null, "", `#${id}`);
}

/** The first title that a conversation is given stays. */
export function noteUse(id: string, title: string): void {
  const known = listings.value.find((listing) => listing.id === id);
  const others = listings.value.filter((listing) => listing !== known);
  listings.value = [{ id, title: known?.title ?? title.slice(0, 80), usedAt: Date.now() }, ...others];
}

export function deleteConversation(id: string): Promise<void> {
  return attempt({ title: "The conversation could not be deleted", advice: STORAGE_ADVICE }, async () => {
    await store.delete(id);
    listings.value = listings.value.filter((listing) => listing.id !== id);
    if (conversation.value?.id === id) await load(crypto.randomUUID());
  });
}

/** Without a node, goes back to before the first message. */
export function rewindTo(nodeId = new AgentContext().snapshot().id): Promise<void> {
  const advice = "If another tab has used this conversation, reload the page.";
  return attempt({ title: "The conversation could not be rewound", advice }, async () => {
    conversation.value?.context.restore(nodeId);
    await conversation.value?.context.save().finally(refresh);
  });
}

export function exportConversation(): void {
  const file = new Blob([JSON.stringify(conversation.value?.context)], { type: "application/json" });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = "conversation.json";
  link.click();
  URL.revokeObjectURL(link.href);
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
    const context = await AgentContext.open(store, id);
    context.restore(head);
    await context.save();
    noteUse(id, file.name);
    await load(id);
  });
}
