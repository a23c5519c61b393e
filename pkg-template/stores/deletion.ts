// Deletes a conversation, and leaves a tombstone that holds none of its text.
//
// It does not wait for a live run to end. That run's next append is refused, since the log's length has changed.

import { extrasOf, type StoreExtras } from "../bridge/store-extras.js";
import type { Store } from "../types/store.js";
import { attempt } from "./failures.js";
import { lockOf } from "./local-locks.js";
import { RESERVED_PREFIX } from "./log-ids.js";
import { loadLog, readNote, updateNote } from "./notes.js";
import { noteOf, noteRecord } from "./records.js";
import { retry } from "./retry.js";

const TOMBSTONE = { name: "deleted", text: "" };
const FIRST_WRITE_PATIENCE_MS = 2000;

export async function deleteConversation(store: Store, logId: string): Promise<void> {
  const extras = extrasOf(store);
  if (!extras) return replaceByTombstone(store, logId);
  // It comes first, so that there is no moment at which the conversation looks as if it had never been.
  await updateNote(store, tombstoneId(logId), TOMBSTONE.name, () => TOMBSTONE.text);
  await awaitFirstWrite(store, extras, logId);
  await store.delete(logId);
}

/** Whether `conversations(store).delete` was ever called for this log, even if its id has been used again. */
export async function wasDeleted(store: Store, logId: string): Promise<boolean> {
  const id = extrasOf(store) ? tombstoneId(logId) : logId;
  return (await readNote(store, id, TOMBSTONE.name)) !== undefined;
}

/** An id of its own lets the tombstone outlast the store's `delete`. */
function tombstoneId(logId: string): string {
  return `${RESERVED_PREFIX}deleted:${logId}`;
}

/** Deleting an empty log does not change its length, so a run that has yet to write would not notice. */
async function awaitFirstWrite(store: Store, extras: StoreExtras, logId: string): Promise<void> {
  const deadline = Date.now() + FIRST_WRITE_PATIENCE_MS;
  await retry(async () => {
    // A log that cannot be read must still be deleted.
    const log = await extras.openLog(logId).catch(() => undefined);
    if (log?.length !== 0 || Date.now() > deadline) return true;
    const release = await lockOf(store)(logId);
    await release?.();
    return release && true;
  });
}

async function replaceByTombstone(store: Store, logId: string): Promise<void> {
  await retry(async () => {
    const old = await loadLog(store, logId).catch((): string[] => []);
    if (old.length > 0 && old.every((record) => noteOf(record)?.name === TOMBSTONE.name)) return true;

    const log = [noteRecord([], TOMBSTONE)];
    // A live run could append to a log that is as long as the one that it knows.
    if (old.length === log.length) log.push(noteRecord(log, TOMBSTONE));
    await attempt("delete a log", () => store.delete(logId));
    return (await attempt("append to a log", () => store.append(logId, 0, log))) || undefined;
  });
}
