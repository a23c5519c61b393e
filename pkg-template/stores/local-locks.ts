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

type Lock = NonNullable<Store["lock"]>;

const locksByStore = new WeakMap<Store, Lock>();

/**
 * A copy of a store that has no lock. For `lockOf`, all copies with the same `locks` are one store. Whoever holds a
 * copy's lock also keeps the users of `store` itself waiting.
 */
export function withLocalLocks(store: Store, locks: LocalLocks): Store {
  const copy: Store = {
    load: (id) => store.load(id),
    append: (id, position, records) => store.append(id, position, records),
    delete: (id) => store.delete(id),
    list: () => store.list(),
  };
  locksByStore.set(copy, async (id) => {
    const release = locks.take(id);
    if (!release) return undefined;
    const releaseOriginal = await lockOf(store)(id);
    return () => {
      release();
      return releaseOriginal?.();
    };
  });
  const extras = extrasOf(store);
  return extras ? withExtras(copy, extras) : copy;
}

/** The store's `lock`. For a store that has none, it is a lock that holds among this process's users of that object. */
export function lockOf(store: Store): Lock {
  if (store.lock) return async (id) => store.lock?.(id);
  const lock = locksByStore.get(store) ?? newLocalLock();
  locksByStore.set(store, lock);
  return lock;
}

function newLocalLock(): Lock {
  const locks = new LocalLocks();
  return async (id) => locks.take(id);
}
