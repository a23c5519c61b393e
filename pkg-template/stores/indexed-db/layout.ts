// The keys of the object store `records`. A new object store would need a new version of the database, which would
// shut out tabs that still run the first release. So all that was added has keys outside the records' ranges.
//
// IndexedDB orders numbers before strings, and strings before arrays.

import type { ListPlace } from "../../bridge/store-extras.js";

/** Present once every log has its index entry. */
export const INDEX_COMPLETE = "indexed";
/** Starts the keys of the lists. It is a number, and so is no log's id. */
const LISTS = 0;

export const nonceKey = (id: string) => [id, "nonce"];
export const entryKey = (id: string) => [id, "entry"];
export const noteKey = (id: string, name: string) => [id, "note", name];
export const memberKey = (id: string, key: string) => [id, "key", key];

export function listKey(group: string, { updatedAt, logId }: ListPlace): IDBValidKey {
  return [LISTS, group, updatedAt, logId];
}

export function listRange(group: string, after: ListPlace | undefined): IDBKeyRange {
  return IDBKeyRange.bound([LISTS, group], after ? listKey(group, after) : [LISTS, group, []], false, true);
}

export function recordRange(id: string, first = 0, last = Number.POSITIVE_INFINITY): IDBKeyRange {
  return IDBKeyRange.bound([id, first], [id, last]);
}

/** The records, and all that is kept beside them. */
export function wholeRange(id: string): IDBKeyRange {
  return IDBKeyRange.bound([id], [id, []]);
}
