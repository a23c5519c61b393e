import { withExtras } from "../bridge/store-extras.js";
import type { Store } from "../types/store.js";
import { attempt } from "./failures.js";
import { Connection, resultOf, type Transact } from "./indexed-db/connection.js";
import { conversationIndex, indexAppend, unlistLog } from "./indexed-db/entries.js";
import { memberKey, noteKey } from "./indexed-db/layout.js";
import { appendToLog, deleteLog, listLogs, loadLog, openLog, recordAt } from "./indexed-db/logs.js";
import { withoutMemories } from "./log-ids.js";
import { takeWebLock } from "./web-lock.js";

/**
 * Stores conversations in the browser, in the IndexedDB database `name`. The store has `lock` only on HTTPS
 * or localhost, where Web Locks are available.
 */
export function indexedDBStore(name: string): Store {
  const connection = new Connection(name);
  const read: Transact = (work) =>
    attempt("read from IndexedDB", () => connection.transact("readonly", work));
  const write: Transact = (work) =>
    attempt("write to IndexedDB", () => connection.transact("readwrite", work));

  const store: Store = {
    load: (id) => read((tables) => loadLog(tables, id)),
    append: (id, position, records) =>
      write(async (tables) => {
        const isStored = await appendToLog(tables, id, position, records);
        if (isStored) await indexAppend(tables, id, position, records);
        return isStored;
      }),
    delete: (id) =>
      write(async (tables) => {
        await unlistLog(tables, id);
        deleteLog(tables, id);
      }),
    list: () => read(listLogs).then(withoutMemories),
  };
  const locks: LockManager | undefined = globalThis.navigator?.locks;
  if (locks) store.lock = (id) => attempt("take a Web Lock", () => takeWebLock(locks, lockName(name, id)));

  return withExtras(store, {
    readLast: (id, length) => read((tables) => recordAt(tables, id, length - 1)),
    openLog: (id) => openLog(read, id),
    hasKey: (id, key) => read(async ({ records }) => (await resultOf(records.count(memberKey(id, key)))) > 0),
    addKeys: (id, keys) =>
      write(async ({ records }) => {
        for (const key of keys) records.put(true, memberKey(id, key));
      }),
    readNote: (id, note) => read(({ records }) => resultOf(records.get(noteKey(id, note)))),
    swapNote: (id, note, old, text) =>
      write(async ({ records }) => {
        const key = noteKey(id, note);
        if ((await resultOf(records.get(key))) !== old) return false;
        if (text === undefined) records.delete(key);
        else records.put(text, key);
        return true;
      }),
    index: conversationIndex(read, write),
  });
}

/** Part of the layout: tabs that run different releases must ask for the same lock. */
function lockName(database: string, id: string): string {
  return JSON.stringify(["agentfold", database, id]);
}
