import { AgentError } from "../errors.js";
import { newerLayout } from "./failures.js";

/** The database's own version. The layout is described in docs/stores.md. */
const LAYOUT_VERSION = 1;
const LENGTHS = "lengths";
const RECORDS = "records";

export interface Tables {
  /** The number of records, by id. */
  lengths: IDBObjectStore;
  /** Each record, by `[id, position]`. */
  records: IDBObjectStore;
}

/** Opens the database at its first use, and again after it was closed or failed to open. */
export class Connection {
  readonly #name: string;
  #database: Promise<IDBDatabase> | undefined;

  constructor(name: string) {
    this.#name = name;
  }

  /** Settles once the transaction has ended. `work` may await only its requests, or it commits early. */
  async transact<Result>(mode: IDBTransactionMode, work: (tables: Tables) => Promise<Result>) {
    this.#database ??= this.#open();
    const database = await this.#database;
    const transaction = database.transaction([LENGTHS, RECORDS], mode, { durability: "strict" });
    const tables = { lengths: transaction.objectStore(LENGTHS), records: transaction.objectStore(RECORDS) };
    const outcome = work(tables).catch((error: unknown) => {
      rollBack(transaction);
      throw error;
    });
    const [result] = await Promise.all([outcome, committed(transaction)]);
    return result;
  }

  async #open(): Promise<IDBDatabase> {
    const forget = () => {
      this.#database = undefined;
    };
    const database = await openDatabase(this.#name).catch((error: unknown) => {
      forget();
      throw error;
    });
    database.onclose = forget;
    // An open connection would block another tab that upgrades or deletes the database.
    database.onversionchange = () => {
      database.close();
      forget();
    };
    return database;
  }
}

export function resultOf<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function openDatabase(name: string): Promise<IDBDatabase> {
  const request = indexedDB.open(name, LAYOUT_VERSION);
  request.onupgradeneeded = () => {
    request.result.createObjectStore(LENGTHS);
    request.result.createObjectStore(RECORDS);
  };
  const what = `The database ${JSON.stringify(name)}`;
  const database = await resultOf(request).catch((error: unknown) => {
    throw error instanceof DOMException && error.name === "VersionError" ? newerLayout(what) : error;
  });
  if ([LENGTHS, RECORDS].every((table) => database.objectStoreNames.contains(table))) return database;
  database.close();
  throw new AgentError("store", `${what} holds something else. Give indexedDBStore a name of its own.`);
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
