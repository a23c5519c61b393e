import { type IndexEntry, withExtras } from "../bridge/store-extras.js";
import type { Store } from "../types/store.js";
import { deletedMeanwhile } from "./failures.js";
import { entryAfter } from "./index-entry.js";
import { LocalLocks } from "./local-locks.js";
import { groupOf, withoutMemories } from "./log-ids.js";
import { plainLog } from "./open-log.js";
import { placesAfter } from "./pages.js";

/** Stores conversations in memory, for tests and development. They are lost with the store object. */
export function memoryStore(): Required<Store> {
  const logs = new Map<string, string[]>();
  const keys = new Map<string, Set<string>>();
  const notes = new Map<string, Map<string, string>>();
  const groups = new Map<string | undefined, Map<string, IndexEntry>>();
  const locks = new LocalLocks();
  const entryOf = (id: string) => groups.get(groupOf(id))?.get(id);

  const store: Required<Store> = {
    async load(id) {
      return [...(logs.get(id) ?? [])];
    },
    async append(id, position, records) {
      const log = logs.get(id) ?? [];
      if (log.length !== position) return false;
      const entry = entryAfter(id, records, entryOf(id)?.title);
      if (entry) getOrAdd(groups, groupOf(id), new Map()).set(id, entry);
      // Spreading a long list into `push` would overflow the stack.
      for (const record of records) log.push(record);
      if (log.length > 0) logs.set(id, log);
      return true;
    },
    async delete(id) {
      for (const byId of [logs, keys, notes, groups.get(groupOf(id))]) byId?.delete(id);
    },
    async list() {
      return withoutMemories([...logs.keys()]);
    },
    async lock(id) {
      return locks.take(id);
    },
  };

  return withExtras(store, {
    async readLast(id, length) {
      return logs.get(id)?.[length - 1];
    },
    async openLog(id) {
      const log = logs.get(id) ?? [];
      return plainLog(log.length, async (position) => {
        if (logs.get(id) !== log) throw deletedMeanwhile(id);
        return log[position] as string;
      });
    },
    async hasKey(id, key) {
      return keys.get(id)?.has(key) ?? false;
    },
    async addKeys(id, added) {
      for (const key of added) getOrAdd(keys, id, new Set()).add(key);
    },
    async readNote(id, name) {
      return notes.get(id)?.get(name);
    },
    async swapNote(id, name, old, text) {
      if (notes.get(id)?.get(name) !== old) return false;
      if (text === undefined) notes.get(id)?.delete(name);
      else getOrAdd(notes, id, new Map()).set(name, text);
      return true;
    },
    index: {
      async list(group, after, limit) {
        return placesAfter([...(groups.get(group)?.values() ?? [])], after).slice(0, limit);
      },
      async rename(id, title) {
        const entry = entryOf(id);
        if (entry) entry.title = title;
        return entry !== undefined;
      },
    },
  });
}

function getOrAdd<Key, Value>(map: Map<Key, Value>, key: Key, empty: Value): Value {
  if (!map.has(key)) map.set(key, empty);
  return map.get(key) as Value;
}
