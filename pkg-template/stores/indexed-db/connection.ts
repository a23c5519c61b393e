import { AgentError } from "../../errors.js";
import { newerLayout } from "../failures.js";
import { INDEX_COMPLETE } from "./layout.js";

/** The database's own version. The layout is described in docs/reference/format.md. */
const LAYOUT_VERSION = 1;
const LENGTHS = "lengths";
const RECORDS = "records";

export interface Tables {
  /** The number of records, by id. */
  lengths: IDBObjectStore;
  /** Each record, by `[id, position]`, and all else by the keys in `layout.ts`. */
  records: IDBObjectStore;
}

/** Runs `work` in a transaction of its own. */
export type Transact = <Result>(work: (tables: Tables) => Promise<Result>) => Promise<Result>;

/** Opens the database at its first use, and again after it was closed or failed to open. */
export class Connection {
  readonly #name: string;
  #database: Promise<IDBDatabase> | undefined;

  constructor(name: string) {
    this.#name = name;
  }

  /** Settles once the transaction has ended. `work` may await only its requests, or it commits early. */
  async transact<Result>(mode: IDBTransactionMode, work: (tables: Tables) => Promise<Result>) {
    const transaction = await this.#begin(mode);
    const tables = { lengths: transaction.objectStore(LENGTHS), records: transaction.objectStore(RECORDS) };
    const outcome = work(tables).catch((error: unknown) => {
      rollBack(transaction);
      throw error;
    });
    const [result] = await Promise.all([outcome, committed(transaction)]);
    return result;
  }

  /** Safari can close a connection without a `close` event, so only the refusal of a transaction tells. */
  async #begin(mode: IDBTransactionMode, mayReopen = true): Promise<IDBTransaction> {
    this.#database ??= openDatabase(this.#name);
    const opening = this.#database;
    try {
      return (await opening).transaction([LENGTHS, RECORDS], mode, { durability: "strict" });
    } catch (error) {
      if (this.#database === opening) this.#database = undefined;
      if (mayReopen && isNamed(error, "InvalidStateError")) return this.#begin(mode, false);
      throw error;
    }
  }
}

export function resultOf<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Calls `visit` from the highest key in `range` down, for as long as it gives `true`. */
export async function visitBackwards<Value>(
  table: IDBObjectStore,
  range: IDBKeyRange,
  visit: (value: Value, key: IDBValidKey) => boolean,
): Promise<void> {
  const request = table.openCursor(range, "prev");
  for (let cursor = await resultOf(request); cursor; cursor = await resultOf(request)) {
    if (!visit(cursor.value as Value, cursor.key)) return;
    cursor.continue();
  }
}

async function openDatabase(name: string): Promise<IDBDatabase> {
  const request = indexedDB.open(name, LAYOUT_VERSION);
  request.onupgradeneeded = () => {
    request.result.createObjectStore(LENGTHS);
    request.result.createObjectStore(RECORDS).put(true, INDEX_COMPLETE);
  };
  const what = `The database ${JSON.stringify(name)}`;
  const database = await resultOf(request).catch((error: unknown) => {
    throw isNamed(error, "VersionError") ? newerLayout(what) : error;
  });
  // An open connection would block another tab that upgrades or deletes the database.
  database.onversionchange = () => database.close();
  if ([LENGTHS, RECORDS].every((table) => database.objectStoreNames.contains(table))) return database;
  database.close();
  throw new AgentError("store", `${what} holds something else. Give indexedDBStore a name of its own.`);
}

function isNamed(error: unknown, name: string): boolean {
  return error instanceof DOMException && error.name === name;
}

function committed(transaction: IDBTransaction): Promise<void> {
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve();
    transaction.onabort = () => reject(transaction.error ?? new Error("The transaction was aborted."));
  });
}

function rollBack(transaction: IDBTransaction): void {
  try {
    transaction.abort();
  } catch {
    // It has ended already, as it does when one of its requests fails.
  }
}
