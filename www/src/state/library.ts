// The conversations in IndexedDB.

import { AgentContext } from "agentfold";
import { type AgentChat, createChat } from "agentfold/page";
import { agentForRun, onEvent } from "./actions";
import { catchUp } from "./catch-up";
import { context, conversationId, showChat, wasDeleted } from "./chat";
import { downloadJson } from "./download";
import { conversationTitle, listings, noteUse } from "./listings";
import { persisted } from "./persisted";
import { attempt, problem, STORAGE_ADVICE } from "./problem";
import { store } from "./store";
import { forgetRuns } from "./timeline";

const lastOpened = persisted("conversation", "");

/** The address names the open conversation, so that each tab keeps its own through a reload, and Back works. */
export function followAddress(): void {
  const open = () => show(location.hash.slice(1) || lastOpened.value || crypto.randomUUID());
  addEventListener("hashchange", open);
  open();
}

/** Without an id, starts a new one. */
export function openConversation(id: string = crypto.randomUUID()): void {
  if (id !== conversationId.value) history.pushState(null, "", `#${id}`);
  show(id);
}

function show(id: string): void {
  problem.value = undefined;
  showChat(id, chatOf(id));
  lastOpened.value = id;
  history.replaceState(null, "", `#${id}`);
}

function chatOf(id: string): AgentChat {
  return createChat(() => agentForRun(id), { store, id, onEvent: (event) => onEvent(id, event) });
}

export function deleteConversation(id: string): Promise<void> {
  return attempt({ title: "The conversation could not be deleted", advice: STORAGE_ADVICE }, async () => {
    // Or its run would go on unseen until its next write.
    await chatOf(id).stop();
    await store.delete(id);
    listings.value = listings.value.filter((listing) => listing.id !== id);
    forgetRuns(id);
    if (conversationId.value === id) show(crypto.randomUUID());
  });
}

/** The file is the context's JSON with a `title` beside it, which `AgentContext.fromJSON` ignores. */
export async function exportConversation(): Promise<void> {
  await catchUp("It is shown as it is now, and the export has all of it.");
  if (!context.value || wasDeleted.value) return;
  const title = conversationTitle(conversationId.value);
  downloadJson("conversation.json", { title, ...(context.value.toJSON() as object) });
}

export function importConversation(file: File): Promise<void> {
  const title = `${file.name} could not be imported`;
  const advice =
    "Choose a conversation: a file from Export, or what JSON.stringify(context) gives in your program.";
  return attempt({ title, advice }, async () => {
    const json = await file.text();
    const checked = AgentContext.fromJSON(json).toJSON();
    const { version, head, records } = checked as { version: number; head: string; records: object[] };
    const id = crypto.randomUUID();
    // A store holds the same records, each with the version: see docs/reference/format.md.
    const stored = records.map((record) => JSON.stringify({ version, ...record }));
    await store.append(id, 0, stored);
    const imported = await AgentContext.open(store, id);
    imported.restore(head);
    await imported.save();
    noteUse(id, titleIn(json) ?? file.name);
    openConversation(id);
  });
}

function titleIn(json: string): string | undefined {
  // `trim` drops a byte order mark too.
  const { title } = JSON.parse(json.trim());
  return typeof title === "string" && title.trim() ? title : undefined;
}
