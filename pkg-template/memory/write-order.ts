// Makes one memory's writes take effect in the order of their calls.
//
// An `add` may spend minutes on embedding, and other calls do not wait for that. So where a later call has written or
// deleted a document in that time, the `add` leaves that document out.

import { ARE_REQUESTS_ISOLATED } from "../bridge/isolation.js";
import { pause } from "../pause.js";
import type { Backend, StoredDocument } from "./backend.js";

/** Where a request can end in the middle of its write, and never settle it, the next write waits only this long. */
const PATIENCE_MS = 5000;

interface Writer {
  write(documents: StoredDocument[], deletedIds: string[]): Promise<void>;
  clear(): Promise<void>;
}

/** What later calls have done while a call is under way. */
interface Overtaken {
  ids: Set<string>;
  isCleared: boolean;
}

export class WriteOrder {
  readonly #backend: Backend;
  /** Oldest first. */
  readonly #calls: Overtaken[] = [];
  #lastWrite: Promise<unknown> = Promise.resolve();

  constructor(backend: Backend) {
    this.#backend = backend;
  }

  /** `work` is one call of the memory's. */
  async call(work: (writer: Writer) => Promise<void>): Promise<void> {
    const call: Overtaken = { ids: new Set(), isCleared: false };
    this.#calls.push(call);
    try {
      await work({
        write: (documents, deletedIds) => this.#inTurn(() => this.#write(call, documents, deletedIds)),
        clear: () => this.#inTurn(() => this.#clear(call)),
      });
    } finally {
      this.#calls.splice(this.#calls.indexOf(call), 1);
    }
  }

  async #write(call: Overtaken, documents: StoredDocument[], deletedIds: string[]): Promise<void> {
    if (call.isCleared) return;
    const written = documents.filter(({ document }) => !call.ids.has(document.id));
    const deleted = deletedIds.filter((id) => !call.ids.has(id));
    const changed = await this.#withoutUnchanged(written);
    if (changed.length + deleted.length > 0) await this.#backend.write(changed, deleted);
    for (const earlier of this.#callsBefore(call)) {
      for (const { document } of written) earlier.ids.add(document.id);
      for (const id of deleted) earlier.ids.add(id);
    }
  }

  /** A page may add the same documents at each load, and that writes nothing. */
  async #withoutUnchanged(documents: StoredDocument[]): Promise<StoredDocument[]> {
    const ids = documents.filter((stored) => !hasNewVector(stored)).map(({ document }) => document.id);
    const read = ids.length > 0 ? await this.#backend.read(ids) : [];
    const oldById = new Map(read.map((old) => [old.document.id, old]));
    return documents.filter((stored) => !isSame(stored, oldById.get(stored.document.id)));
  }

  async #clear(call: Overtaken): Promise<void> {
    await this.#backend.clear();
    for (const earlier of this.#callsBefore(call)) earlier.isCleared = true;
  }

  #callsBefore(call: Overtaken): Overtaken[] {
    return this.#calls.slice(0, this.#calls.indexOf(call));
  }

  #inTurn(write: () => Promise<void>): Promise<void> {
    const done = waitFor(this.#lastWrite).then(write);
    this.#lastWrite = done.catch(() => {});
    return done;
  }
}

async function waitFor(write: Promise<unknown>): Promise<void> {
  if (!ARE_REQUESTS_ISOLATED) {
    await write;
    return;
  }
  const timer = new AbortController();
  await Promise.race([write, pause(PATIENCE_MS, timer.signal)]);
  timer.abort();
}

function hasNewVector({ passages }: StoredDocument): boolean {
  return passages.some(({ embedding }) => embedding?.vector instanceof Float32Array);
}

function isSame(stored: StoredDocument, old: StoredDocument | undefined): boolean {
  const describe = ({ document, passages }: StoredDocument) =>
    JSON.stringify([document, passages.map(({ ranges, embedding }) => [ranges, embedding?.vector])]);
  return old !== undefined && describe(stored) === describe(old);
}
