// The index of conversations. Each entry is stored twice: beside its log, and at its place in its owner's list.

import type { ConversationIndex, IndexEntry } from "../../bridge/store-extras.js";
import { entryAfter, titleOfLog } from "../index-entry.js";
import { groupOf } from "../log-ids.js";
import { plainLog } from "../open-log.js";
import { resultOf, type Tables, type Transact, visitBackwards } from "./connection.js";
import { entryKey, INDEX_COMPLETE, listKey, listRange } from "./layout.js";
import { lengthOf, listLogs, recordAt } from "./logs.js";

export function conversationIndex(read: Transact, write: Transact): ConversationIndex {
  /** Each log has a transaction of its own, which does nothing if another tab was first. */
  async function backfill(): Promise<void> {
    if (await read(({ records }) => resultOf(records.get(INDEX_COMPLETE)))) return;
    for (const id of await read(listLogs)) await write((tables) => findOrAddEntry(tables, id));
    await write(({ records }) => resultOf(records.put(true, INDEX_COMPLETE)));
  }

  return {
    async list(group, after, limit) {
      await backfill();
      const entries: IndexEntry[] = [];
      const collect = (entry: IndexEntry) => entries.push(entry) < limit;
      await read(({ records }) => visitBackwards(records, listRange(group, after), collect));
      return entries;
    },
    rename: (id, title) =>
      write(async (tables) => {
        const entry = await findOrAddEntry(tables, id);
        if (entry) putEntry(tables, { ...entry, title });
        return entry !== undefined;
      }),
  };
}

/** Call it once `records` have been appended at `position`. */
export async function indexAppend(tables: Tables, id: string, position: number, records: string[]) {
  const old = await findEntry(tables, id);
  // An entry that is older than its log is from one that a tab of the first release deleted.
  const entry = entryAfter(id, records, position > 0 ? old?.title : undefined);
  if (!entry) return;
  if (old) unlist(tables, old);
  const isFromFirstRelease = position > 0 && !old;
  if (isFromFirstRelease) await findOrAddEntry(tables, id);
  else putEntry(tables, entry);
}

/** Removes what is not in the log's own range of keys. */
export async function unlistLog(tables: Tables, id: string): Promise<void> {
  const entry = await findEntry(tables, id);
  if (entry) unlist(tables, entry);
}

function findEntry(tables: Tables, id: string): Promise<IndexEntry | undefined> {
  return resultOf(tables.records.get(entryKey(id)));
}

async function findOrAddEntry(tables: Tables, id: string): Promise<IndexEntry | undefined> {
  const known = await findEntry(tables, id);
  if (known) return known;
  const length = await lengthOf(tables, id);
  const log = plainLog(length, async (position) => (await recordAt(tables, id, position)) ?? "");
  const last = length > 0 ? entryAfter(id, [await log.at(length - 1)]) : undefined;
  const entry = last && { ...last, title: await titleOfLog(log) };
  if (entry) putEntry(tables, entry);
  return entry;
}

function putEntry({ records }: Tables, entry: IndexEntry): void {
  records.put(entry, entryKey(entry.logId));
  records.put(entry, placeKey(entry));
}

function unlist({ records }: Tables, entry: IndexEntry): void {
  records.delete(placeKey(entry));
}

function placeKey(entry: IndexEntry): IDBValidKey {
  return listKey(groupOf(entry.logId) as string, entry);
}
