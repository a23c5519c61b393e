// One text that writers replace atomically, in a store whose logs can only grow or be deleted whole.
//
// The text is the last record of the current log. A log that is full takes no more, and the next text starts a new
// log under a random id. The root log names the current one, so an append to the root makes that change. No id is
// used twice, which is why a writer that has fallen behind can never append to a log that only looks the same.

import { extrasOf } from "../../bridge/store-extras.js";
import { damagedLog } from "../../stores/failures.js";
import { randomTag } from "../../stores/records.js";
import type { Store } from "../../types/store.js";

/** Part of the stored format. A store that is not built in loads all of these for each read. */
const FULL_LOG = 32;

interface Tail {
  length: number;
  last: string | undefined;
}

/** The register as it was read. Its text is `log.last`. */
interface Reading {
  root: Tail;
  log: Tail;
}

const EMPTY: Tail = { length: 0, last: undefined };

export function newTag(): string {
  return randomTag().toString(36);
}

export class Register {
  readonly #store: Store;
  readonly #rootId: string;
  /** Spares reading the root, while its log is not full. */
  #latest: Reading = { root: EMPTY, log: EMPTY };

  constructor(store: Store, rootId: string) {
    this.#store = store;
    this.#rootId = rootId;
  }

  async read(): Promise<Reading> {
    this.#latest = await this.#readFrom(this.#latest);
    return this.#latest;
  }

  /** Gives `false`, and changes nothing, if another writer has replaced the text since `reading`. */
  async replace({ root, log }: Reading, text: string): Promise<boolean> {
    if (root.last !== undefined && log.length < FULL_LOG) {
      return this.#store.append(this.#logId(root.last), log.length, [text]);
    }
    const tag = newTag();
    await this.#store.append(this.#logId(tag), 0, [text]);
    const isReplaced = await this.#store.append(this.#rootId, root.length, [tag]);
    const unused = isReplaced ? root.last : tag;
    if (unused !== undefined) await this.#store.delete(this.#logId(unused));
    return isReplaced;
  }

  async #readFrom(known: Reading): Promise<Reading> {
    let log = EMPTY;
    let failure: unknown;
    if (known.root.last !== undefined) {
      const logId = this.#logId(known.root.last);
      try {
        log = await this.#tailOf(logId, known.log);
        if (log.length === 0) throw damagedLog(logId, "it is missing");
        if (log.length < FULL_LOG) return { root: known.root, log };
      } catch (error) {
        // That is no fault if the root has moved on, since the log is then deleted.
        failure = error;
      }
    }
    const root = await this.#tailOf(this.#rootId, EMPTY);
    if (root.last !== known.root.last) return this.#readFrom({ root, log: EMPTY });
    if (failure) throw failure;
    return { root, log };
  }

  async #tailOf(id: string, known: Tail): Promise<Tail> {
    const log = await extrasOf(this.#store)?.openLog(id);
    if (!log) {
      const records = await this.#store.load(id);
      return { length: records.length, last: records.at(-1) };
    }
    if (log.length === known.length) return known;
    return { length: log.length, last: log.length > 0 ? await log.at(log.length - 1) : undefined };
  }

  #logId(tag: string): string {
    return `${this.#rootId}:catalog:${tag}`;
  }
}
