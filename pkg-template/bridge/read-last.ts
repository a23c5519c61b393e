// The built-in stores can read one record, where `Store` offers only the whole log.

import type { Store } from "../types/store.js";

/** Gives the record at `length - 1`. For a log that does not have `length` records, it may give nothing instead. */
export type ReadLast = (id: string, length: number) => Promise<string | undefined>;

/** By `load`, so that a copy of a store keeps its reader unless it changes what is loaded. */
const readers = new WeakMap<Store["load"], ReadLast>();

export function withReadLast<Built extends Store>(store: Built, readLast: ReadLast): Built {
  readers.set(store.load, readLast);
  return store;
}

export function readLastOf(store: Store): ReadLast | undefined {
  return readers.get(store.load);
}
