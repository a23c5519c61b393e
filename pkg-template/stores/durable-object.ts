import { withExtras } from "../bridge/store-extras.js";
import type { Store } from "../types/store.js";
import { attempt } from "./failures.js";
import { LocalLocks } from "./local-locks.js";
import { withoutMemories } from "./log-ids.js";
import { readAheadLog } from "./open-log.js";
import { deleteEntry, listEntries, renameEntry } from "./sqlite/entries.js";
import { backfill, indexAppend } from "./sqlite/indexing.js";
import {
  appendToLog,
  deleteLog,
  findLog,
  listLogs,
  loadLog,
  readBackwards,
  readLast,
} from "./sqlite/logs.js";
import { addKeys, deleteNotesAndKeys, hasKey, readNote, writeNote } from "./sqlite/notes-and-keys.js";
import type { Sql } from "./sqlite/sql.js";

const ACTION = "use the Durable Object's SQLite storage";

/** The parts of a SQLite-backed Durable Object's `ctx.storage` that the store uses. */
export interface SqliteStorage {
  readonly sql: Sql;
  transactionSync<Result>(work: () => Result): Result;
  sync(): Promise<void>;
}

/** One instance of an object is alive at a time, so the stores on its storage are all the contenders. */
const locksByStorage = new WeakMap<SqliteStorage, LocalLocks>();

/**
 * Stores conversations in a SQLite-backed Durable Object. Pass it `ctx.storage`. The names of its tables
 * start with `agentfold_`.
 */
export function durableObjectStore(storage: SqliteStorage): Required<Store> {
  const locks = locksByStorage.get(storage) ?? new LocalLocks();
  locksByStorage.set(storage, locks);

  function transact<Result>(work: (sql: Sql) => Result): Promise<Result> {
    return attempt(ACTION, async () => {
      const result = storage.transactionSync(() => work(storage.sql));
      await storage.sync();
      return result;
    });
  }

  function withIndex<Result>(work: (sql: Sql) => Result): Promise<Result> {
    return transact((sql) => {
      backfill(sql);
      return work(sql);
    });
  }

  const store: Required<Store> = {
    load: (id) => transact((sql) => loadLog(sql, id)),
    append: (id, position, records) =>
      transact((sql) => {
        const isStored = appendToLog(sql, id, position, records);
        if (isStored) indexAppend(sql, id, records);
        return isStored;
      }),
    delete: (id) =>
      transact((sql) => {
        for (const remove of [deleteLog, deleteNotesAndKeys, deleteEntry]) remove(sql, id);
      }),
    list: () => transact(listLogs).then(withoutMemories),
    lock: async (id) => locks.take(id),
  };

  return withExtras(store, {
    readLast: (id, length) => transact((sql) => readLast(sql, id, length)),
    async openLog(id) {
      const { log, length } = (await transact((sql) => findLog(sql, id))) ?? { log: 0, length: 0 };
      // These records are on disk already, so there is no write to wait for.
      return readAheadLog(length, (position, count) =>
        attempt(ACTION, () => readBackwards(storage.sql, id, log, position, count)),
      );
    },
    hasKey: (id, key) => transact((sql) => hasKey(sql, id, key)),
    addKeys: (id, keys) => transact((sql) => addKeys(sql, id, keys)),
    readNote: (id, name) => transact((sql) => readNote(sql, id, name)),
    swapNote: (id, name, old, text) =>
      transact((sql) => {
        const isCurrent = readNote(sql, id, name) === old;
        if (isCurrent) writeNote(sql, id, name, text);
        return isCurrent;
      }),
    index: {
      list: (group, after, limit) => withIndex((sql) => listEntries(sql, group, after, limit)),
      rename: (id, title) => withIndex((sql) => renameEntry(sql, id, title)),
    },
  });
}
