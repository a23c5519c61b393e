// What the built-in stores can do beyond `Store`, which offers only whole logs.

import type { Store } from "../types/store.js";

/** A log as it was when it was opened. It holds nothing that must be closed. */
export interface OpenLog {
  readonly length: number;
  /** Cheapest when reading backwards. Throws `store` if it has to read a log that has been deleted. */
  at(position: number): Promise<string>;
}

/** A conversation's place in a list, which is ordered by `updatedAt` and then by `logId`, both descending. */
export interface ListPlace {
  logId: string;
  updatedAt: number;
}

export interface IndexEntry extends ListPlace {
  /** Absent until the user has written something. */
  title: string | undefined;
}

export interface ConversationIndex {
  /** At most `limit` entries of one `groupOf`, from the first that comes after `after`. */
  list(group: string, after: ListPlace | undefined, limit: number): Promise<IndexEntry[]>;
  /** Gives `false`, and stores nothing, if there is no such conversation. */
  rename(logId: string, title: string): Promise<boolean>;
}

/** Keys and notes need no log. The store's `delete` removes them, and the log's entry in the index. */
export interface StoreExtras {
  /** Gives the record at `length - 1`. For a log that does not have `length` records, it may give nothing instead. */
  readLast(id: string, length: number): Promise<string | undefined>;
  /** Reads no record. An unknown id has the length 0. */
  openLog(id: string): Promise<OpenLog>;
  hasKey(id: string, key: string): Promise<boolean>;
  /** After a crash, the last of `keys` is present only if all are. */
  addKeys(id: string, keys: string[]): Promise<void>;
  readNote(id: string, name: string): Promise<string | undefined>;
  /** Replaces a note if it is still `old`, where `undefined` is no note. After `false`, read it and try again. */
  swapNote(id: string, name: string, old: string | undefined, text: string | undefined): Promise<boolean>;
  /** Kept up by `append`. */
  readonly index: ConversationIndex;
}

/** By `load`, so that a copy of a store keeps its extras unless it changes what is loaded. */
const extrasByLoad = new WeakMap<Store["load"], StoreExtras>();

export function withExtras<Built extends Store>(store: Built, extras: StoreExtras): Built {
  extrasByLoad.set(store.load, extras);
  return store;
}

export function extrasOf(store: Store): StoreExtras | undefined {
  return extrasByLoad.get(store.load);
}
