import { withReadLast } from "../bridge/read-last.js";
import type { Store } from "../types/store.js";
import { attempt, damaged } from "./failures.js";
import { Connection, resultOf, type Tables } from "./indexed-db-connection.js";
import { takeWebLock } from "./web-lock.js";

/**
 * Stores conversations in the browser, in the IndexedDB database `name`. The store has `lock` only on HTTPS
 * or localhost, where Web Locks are available.
 */
export function indexedDBStore(name: string): Store {
  const connection = new Connection(name);
  const read = <Result>(work: (tables: Tables) => Promise<Result>) =>
    attempt("read from IndexedDB", () => connection.transact("readonly", work));
  const write = <Result>(work: (tables: Tables) => Promise<Result>) =>
    attempt("write to IndexedDB", () => connection.transact("readwrite", work));

  const store: Store = {
    load: (id) => read((tables) => loadLog(tables, id)),
    append: (id, position, records) => write((tables) => appendToLog(tables, id, position, records)),
    delete: (id) => write((tables) => deleteLog(tables, id)),
    list: () => read(listLogs),
  };
  const locks: LockManager | undefined = globalThis.navigator?.locks;
  if (locks) store.lock = (id) => attempt("take a Web Lock", () => takeWebLock(locks, lockName(name, id)));
  return withReadLast(store, (id, length) => read(({ records }) => resultOf(records.get([id, length - 1]))));
}

async function loadLog(tables: Tables, id: string): Promise<string[]> {
  const length = await lengthOf(tables, id);
  const records: string[] = await resultOf(tables.records.getAll(keysOf(id)));
  if (records.length !== length) {
    throw damaged(`The log ${JSON.stringify(id)}`, `it has ${records.length} records and not ${length}`);
  }
  return records;
}

async function appendToLog(tables: Tables, id: string, position: number, records: string[]) {
  if ((await lengthOf(tables, id)) !== position) return false;
  // Unlike `put`, `add` aborts the transaction rather than replace a record.
  for (const [offset, record] of records.entries()) tables.records.add(record, [id, position + offset]);
  if (records.length > 0) tables.lengths.put(position + records.length, id);
  return true;
}

async function deleteLog(tables: Tables, id: string): Promise<void> {
  tables.lengths.delete(id);
  tables.records.delete(keysOf(id));
}

async function listLogs(tables: Tables): Promise<string[]> {
  const ids = await resultOf(tables.lengths.getAllKeys());
  return ids.map(String);
}

async function lengthOf(tables: Tables, id: string): Promise<number> {
  return (await resultOf<number | undefined>(tables.lengths.get(id))) ?? 0;
}

function keysOf(id: string): IDBKeyRange {
  return IDBKeyRange.bound([id, 0], [id, Number.POSITIVE_INFINITY]);
}

/** Part of the layout: tabs that run different releases must ask for the same lock. */
function lockName(database: string, id: string): string {
  return JSON.stringify(["agentfold", database, id]);
}
