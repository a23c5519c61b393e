import { withReadLast } from "../bridge/read-last.js";
import type { Store } from "../types/store.js";
import { attempt } from "./failures.js";
import { LocalLocks } from "./local-locks.js";
import { appendToLog, deleteLog, listLogs, loadLog, readLast, type Sql } from "./sql-logs.js";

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
    return attempt("use the Durable Object's SQLite storage", async () => {
      const result = storage.transactionSync(() => work(storage.sql));
      await storage.sync();
      return result;
    });
  }

  const store: Required<Store> = {
    load: (id) => transact((sql) => loadLog(sql, id)),
    append: (id, position, records) => transact((sql) => appendToLog(sql, id, position, records)),
    delete: (id) => transact((sql) => deleteLog(sql, id)),
    list: () => transact(listLogs),
    lock: async (id) => locks.take(id),
  };
  return withReadLast(store, (id, length) => transact((sql) => readLast(sql, id, length)));
}
