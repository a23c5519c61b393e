import { extrasOf, withExtras } from "../bridge/store-extras.js";
import type { Store } from "../types/store.js";

/** Locks for data that only this JavaScript realm can reach, so that they end when their holders do. */
export class LocalLocks {
  readonly #holders = new Map<string, symbol>();

  take(id: string): (() => void) | undefined {
    if (this.#holders.has(id)) return undefined;
    const holder = Symbol();
    this.#holders.set(id, holder);
    return () => {
      // A second call must not release a later holder's lock.
      if (this.#holders.get(id) === holder) this.#holders.delete(id);
    };
  }
}

const locksByStore = new WeakMap<Store, LocalLocks>();

/** A copy of a store that has no lock. For `lockOf`, all copies with the same `locks` are one store. */
export function withLocalLocks(store: Store, locks: LocalLocks): Store {
  const copy: Store = {
    load: (id) => store.load(id),
    append: (id, position, records) => store.append(id, position, records),
    delete: (id) => store.delete(id),
    list: () => store.list(),
  };
  locksByStore.set(copy, locks);
  const extras = extrasOf(store);
  return extras ? withExtras(copy, extras) : copy;
}

/** The store's `lock`. For a store that has none, it is a lock that holds among this process's users of that object. */
export function lockOf(store: Store): NonNullable<Store["lock"]> {
  if (store.lock) return async (id) => store.lock?.(id);
  const locks = locksByStore.get(store) ?? new LocalLocks();
  locksByStore.set(store, locks);
  return async (id) => locks.take(id);
}
