// Keeps a memory in any `Store`, and searches a copy of it in this process. docs/reference/memory-format.md has the layout.
//
// A write names its new segments in the catalog, writes them, and commits by putting them in place of the old ones.
// Of two writers, the first to commit wins, and the other starts again. So no writer waits long for one that has crashed.

import { AgentError } from "../../errors.js";
import { attempt, damaged } from "../../stores/failures.js";
import { MEMORY_PREFIX } from "../../stores/log-ids.js";
import { retry } from "../../stores/retry.js";
import type { Store } from "../../types/store.js";
import type { Backend, Conditions, Query, StoredDocument } from "../backend.js";
import {
  abandoned,
  type Catalog,
  committed,
  isReservedAgainst,
  reserved,
  StoredCatalog,
  withoutObsolete,
} from "./catalog.js";
import { LoadedDocuments } from "./loaded.js";
import { newTag, Register } from "./register.js";
import { planRewrite, type Rewrite } from "./segments.js";

/** How many segments are loaded at once. A Worker may have six connections. */
const PARALLEL_LOADS = 6;
const LOSSES_BEFORE_RESERVING = 3;

/** Works out a write from the loaded documents. `revision` is the one that it will make. */
type Plan = (revision: string) => Rewrite;

export class StoreBackend implements Backend {
  readonly #store: Store;
  readonly #rootId: string;
  readonly #description: string;
  readonly #language: string;
  readonly #catalog: StoredCatalog;
  /** Calls overlap, so it is only ever changed, and read, with no `await` in between. */
  #loaded: LoadedDocuments;

  private constructor(store: Store, name: string, language: string) {
    this.#store = store;
    this.#rootId = MEMORY_PREFIX + JSON.stringify(name);
    this.#description = `The memory ${JSON.stringify(name)}`;
    this.#language = language;
    this.#catalog = new StoredCatalog(new Register(store, this.#rootId), this.#description);
    this.#loaded = new LoadedDocuments(language);
  }

  static async open(store: Store, name: string, language: string): Promise<StoreBackend> {
    const backend = new StoreBackend(store, name, language);
    const catalog = await backend.#prepareToRead();
    // It finishes what a crash cut short. A store that takes no writes can still be read.
    await backend.#deleteObsolete(catalog).catch(() => {});
    return backend;
  }

  async read(ids: string[]) {
    await this.#prepareToRead();
    return this.#loaded.read(ids);
  }

  async list(where: Conditions, afterId: string | undefined, limit: number) {
    await this.#prepareToRead();
    return this.#loaded.list(where, afterId, limit);
  }

  async spaces() {
    await this.#prepareToRead();
    return this.#loaded.spaces();
  }

  async search(query: Query) {
    await this.#prepareToRead();
    return this.#loaded.search(query);
  }

  write(documents: StoredDocument[], deletedIds: string[]): Promise<void> {
    return this.#commit((revision) => this.#planWrite(documents, deletedIds, revision));
  }

  updateVectors(documents: StoredDocument[]): Promise<void> {
    const isCurrent = ({ document }: StoredDocument) =>
      JSON.stringify(document) === JSON.stringify(this.#loaded.read([document.id])[0]?.document);
    return this.#commit((revision) => this.#planWrite(documents.filter(isCurrent), [], revision));
  }

  clear(): Promise<void> {
    return this.#commit(() => ({ added: new Map(), dropped: this.#loaded.segments.map(({ id }) => id) }));
  }

  #planWrite(documents: StoredDocument[], deletedIds: string[], revision: string): Rewrite {
    const loaded = this.#loaded;
    const replacedIds = documents.map(({ document }) => document.id);
    const goneIds = new Set([...replacedIds, ...deletedIds, ...loaded.expiredIds()]);
    const touched = new Set([...goneIds].flatMap((id) => loaded.segmentOf(id) ?? []));
    const survivorsOf = (id: string) => loaded.readSegment(id).filter((it) => !goneIds.has(it.document.id));
    const added = documents.map((stored) => ({ ...stored, revision }));
    return planRewrite(added, [...touched], { segments: loaded.segments, survivorsOf });
  }

  async #prepareToRead(): Promise<Catalog> {
    const catalog = await attempt("read a memory", () => this.#catchUp());
    // If that fails, the expired documents are still hidden, and the next call tries again.
    if (this.#loaded.expiredIds().length > 0) await this.write([], []).catch(() => {});
    return catalog;
  }

  /** Loads what has been committed since the last call. */
  async #catchUp(): Promise<Catalog> {
    for (;;) {
      const loaded = this.#loaded;
      const { revision, isUsable } = loaded;
      const catalog = await this.#catalog.read();
      if (this.#loaded.revision === catalog.revision && this.#loaded.isUsable) return catalog;

      const missing = catalog.segments.filter((id) => !(isUsable && loaded.hasSegment(id)));
      const records = await this.#loadSegments(missing, catalog);
      // If another call has moved on meanwhile, this catalog may be the older one.
      if (!records || this.#loaded !== loaded || loaded.revision !== revision) continue;
      this.#update(isUsable ? loaded : new LoadedDocuments(this.#language), catalog, records);
      return catalog;
    }
  }

  #update(loaded: LoadedDocuments, catalog: Catalog, records: Map<string, string>): void {
    try {
      loaded.update(catalog, records);
    } catch (error) {
      throw error instanceof AgentError ? error : damaged(this.#description, "a segment cannot be read");
    }
    if (loaded !== this.#loaded) this.#loaded.free();
    this.#loaded = loaded;
  }

  /** Gives `undefined` if a later commit has deleted one of them. */
  async #loadSegments(ids: string[], catalog: Catalog): Promise<Map<string, string> | undefined> {
    const records = new Map(ids.map((id) => [id, ""]));
    const load = async (id: string) => {
      const [record] = await this.#store.load(this.#logIdOf(id));
      if (record === undefined) throw damaged(this.#description, `its segment ${id} is missing`);
      records.set(id, record);
    };
    try {
      for (let start = 0; start < ids.length; start += PARALLEL_LOADS) {
        await Promise.all(ids.slice(start, start + PARALLEL_LOADS).map(load));
      }
      return records;
    } catch (error) {
      if ((await this.#catalog.read()).revision === catalog.revision) throw error;
      return undefined;
    }
  }

  #commit(plan: Plan): Promise<void> {
    const writer = newTag();
    let losses = 0;
    const takeTurn = async () => {
      const start = Date.now();
      const before = await this.#catchUp();
      if (isReservedAgainst(before, writer)) return undefined;
      const after = await this.#tryToCommit(plan, before);
      if (!after && ++losses >= LOSSES_BEFORE_RESERVING) {
        const took = Date.now() - start;
        await this.#catalog.update((catalog) => reserved(catalog, writer, took));
      }
      return after;
    };
    return attempt("write to a memory", async () => this.#deleteObsolete(await retry(takeTurn)));
  }

  /** Gives the new catalog, or `undefined` if another writer has committed first. */
  async #tryToCommit(plan: Plan, before: Catalog): Promise<Catalog | undefined> {
    const loaded = this.#loaded;
    const base = loaded.revision;
    const revision = newTag();
    const { added, dropped } = plan(revision);
    const ids = [...added.keys()];
    // A crashed writer's segments may hold a text that is to go, and only a commit makes them obsolete.
    if (ids.length + dropped.length + before.writing.length === 0) return before;

    const unlessOvertaken = (change: (catalog: Catalog) => Catalog) =>
      this.#catalog.update((catalog) => (catalog.revision === base ? change(catalog) : undefined));
    const announce = (catalog: Catalog) => ({ ...catalog, writing: [...catalog.writing, ...ids] });
    if (ids.length > 0 && !(await unlessOvertaken(announce))) return undefined;

    let after: Catalog | undefined;
    try {
      for (const [id, record] of added) await this.#writeSegment(id, record);
      after = await unlessOvertaken((catalog) => committed(catalog, revision, ids, dropped));
    } catch (error) {
      await this.#abandon(ids, true).catch(() => {});
      throw error;
    }
    if (!after) await this.#abandon(ids, false);
    else if (this.#loaded === loaded && loaded.revision === base) this.#update(loaded, after, added);
    return after;
  }

  async #writeSegment(id: string, record: string): Promise<void> {
    if (await this.#store.append(this.#logIdOf(id), 0, [record])) return;
    throw new AgentError("store", "The store refused the first record of a new log.");
  }

  async #abandon(ids: string[], mayStillBeWritten: boolean): Promise<void> {
    if (ids.length === 0) return;
    const catalog = await this.#catalog.update((catalog) => abandoned(catalog, ids, mayStillBeWritten));
    await this.#deleteObsolete(catalog as Catalog);
  }

  async #deleteObsolete({ obsolete }: Catalog): Promise<void> {
    const now = Date.now();
    const gone: string[] = [];
    for (const [id, until] of Object.entries(obsolete)) {
      await this.#store.delete(this.#logIdOf(id));
      if (until <= now) gone.push(id);
    }
    if (gone.length > 0) await this.#catalog.update((catalog) => withoutObsolete(catalog, gone));
  }

  #logIdOf(segmentId: string): string {
    return `${this.#rootId}:segment:${segmentId}`;
  }
}
