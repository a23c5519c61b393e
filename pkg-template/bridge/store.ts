// Connects a context to its store.

import { AgentError } from "../errors.js";
import { pause } from "../pause.js";
import type { Store } from "../types/store.js";
import type { Handler } from "./handler.js";
import { extrasOf } from "./store-extras.js";

/** The lock's holder may be another opener that is only asking too, so one refusal proves nothing. */
const PROBES = 3;
const PROBE_GAP_MS = 15;

interface LinkOptions {
  /** For a store that has no lock: one that holds within this process. */
  localLock?: Store["lock"];
  /** Called after each write that the store took. */
  onStored?(): void;
  /** For a context that holds an excerpt: gives any record, so that a run can read the rest. */
  record?(position: number): Promise<string>;
}

export function isStore(store: Store | undefined): store is Store {
  return typeof store?.load === "function" && typeof store.append === "function";
}

export class StoreLink {
  readonly #store: Store;
  readonly #id: string;
  readonly #lock: Store["lock"];
  readonly #options: LinkOptions;

  constructor(store: Store, id: string, options: LinkOptions = {}) {
    if (!isStore(store)) {
      throw new AgentError("invalid_config", "store must be a Store, with load and append");
    }
    if (typeof id !== "string") throw new AgentError("invalid_input", "a conversation's id must be a string");
    this.#store = store;
    this.#id = id;
    this.#lock = store.lock ? async (id) => store.lock?.(id) : options.localLock;
    this.#options = options;
  }

  get id(): string {
    return this.#id;
  }

  async load(): Promise<string[]> {
    const records = await asStoreFailure("load", () => this.#store.load(this.#id));
    if (Array.isArray(records) && records.every((record) => typeof record === "string")) return records;
    throw new AgentError("store", "the store's load must give an array of strings");
  }

  /** Whether a run holds the lock. Without one, a live run cannot be told from a crashed one. */
  async isRunning(): Promise<boolean> {
    if (!this.#lock) return false;
    for (let probes = 1; ; probes++) {
      const release = await asStoreFailure("lock", async () => this.#lock?.(this.#id));
      await asStoreFailure("lock", async () => release?.());
      if (release || probes === PROBES) return !release;
      await pause(PROBE_GAP_MS * (1 + Math.random()));
    }
  }

  /** The functions that one run reaches the store by. `unlock` is for a run that the core could not end. */
  connect(): { spec: object; unlock(): Promise<void> } {
    let held: Promise<(() => void) | undefined> | undefined;
    const unlock = async () => {
      const taking = held;
      held = undefined;
      // A lock that cannot be released lapses with its holder, and the run's outcome is stored by now.
      await taking?.then((release) => release?.()).catch(() => {});
    };
    const lock: Handler<boolean> = async (isWanted) => {
      if (!isWanted) return unlock().then(() => "null");
      held = Promise.resolve(this.#lock?.(this.#id));
      return String(Boolean(await held));
    };
    const append: Handler<{ position: number; records: string[] }> = async ({ position, records }) => {
      const isStored = await this.#store.append(this.#id, position, records);
      if (isStored) this.#options.onStored?.();
      return String(isStored);
    };
    const readLast = extrasOf(this.#store)?.readLast;
    const lastRecord: Handler<number> = async (position) => {
      const reading = readLast?.(this.#id, position + 1) ?? this.#recordAt(position);
      return JSON.stringify((await reading) ?? null);
    };
    const record: Handler<number> = async (position) =>
      JSON.stringify(await this.#options.record?.(position));
    const abilities = { locks: Boolean(this.#store.lock), readsLastRecord: Boolean(readLast) };
    const spec = { append, lock: this.#lock && lock, lastRecord, record, ...abilities };
    return { spec, unlock };
  }

  async #recordAt(position: number): Promise<string | undefined> {
    return (await this.#store.load(this.#id))[position];
  }
}

async function asStoreFailure<T>(method: string, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new AgentError("store", `the store's ${method} failed: ${reason}`, { cause });
  }
}
