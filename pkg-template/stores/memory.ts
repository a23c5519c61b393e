import { withReadLast } from "../bridge/read-last.js";
import type { Store } from "../types/store.js";
import { LocalLocks } from "./local-locks.js";

/** Stores conversations in memory, for tests and development. They are lost with the store object. */
export function memoryStore(): Required<Store> {
  const logs = new Map<string, string[]>();
  const locks = new LocalLocks();
  const store: Required<Store> = {
    async load(id) {
      return [...(logs.get(id) ?? [])];
    },
    async append(id, position, records) {
      const log = logs.get(id) ?? [];
      if (log.length !== position) return false;
      // Spreading a long list into `push` would overflow the stack.
      for (const record of records) log.push(record);
      if (log.length > 0) logs.set(id, log);
      return true;
    },
    async delete(id) {
      logs.delete(id);
    },
    async list() {
      return [...logs.keys()];
    },
    async lock(id) {
      return locks.take(id);
    },
  };
  return withReadLast(store, async (id, length) => logs.get(id)?.[length - 1]);
}
