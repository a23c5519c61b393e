import { loadCore } from "../bridge/load-core.js";
import { AgentError } from "../errors.js";
import type { Store } from "../types/store.js";
import { Adding, type Destination, splitDocument } from "./adding.js";
import type { Backend } from "./backend.js";
import * as check from "./checks.js";
import { checkDimensions, checkDocuments } from "./documents.js";
import { Embedder } from "./embedder.js";
import { StoreBackend } from "./in-store/store-backend.js";
import { Searcher } from "./searching.js";
import type {
  AddOptions,
  DocumentListOptions,
  DocumentPage,
  MemoryDocument,
  MemoryHit,
  MemoryOptions,
  NewDocument,
  SearchOptions,
} from "./types.js";
import { findUnembedded } from "./unembedded.js";
import { WriteOrder } from "./write-order.js";

const DEFAULT_PAGE_SIZE = 100;

const OPEN_OPTIONS = {
  embed: check.optional((value) => value as MemoryOptions["embed"]),
  models: check.optional((value) => value as MemoryOptions["models"]),
  language: check.optional(languageCode),
};

const ADD_OPTIONS = {
  onProgress: check.optional((value, path) =>
    typeof value === "function" ? (value as AddOptions["onProgress"]) : check.mustBe(path, "a function"),
  ),
  signal: check.optional(check.abortSignal),
};

const LIST_OPTIONS = {
  where: check.optional(check.conditions),
  limit: check.optional(check.count),
  cursor: check.optional(check.anyString),
};

/**
 * Documents that you can search by their words, by their meaning, or by both. Each method sees what other tabs and
 * processes have written by then.
 */
export class Memory {
  readonly #backend: Backend;
  readonly #embedder: Embedder;
  readonly #searcher: Searcher;
  readonly #writes: WriteOrder;

  private constructor(backend: Backend, embedder: Embedder, language: string) {
    this.#backend = backend;
    this.#embedder = embedder;
    this.#searcher = new Searcher(backend, embedder, language);
    this.#writes = new WriteOrder(backend);
  }

  /**
   * Opens the memory called `name` in any store, and loads its documents. A new name gives an empty memory. Opening
   * embeds nothing.
   */
  static async open(store: Store, name: string, options?: MemoryOptions): Promise<Memory> {
    if (![store?.load, store?.append, store?.delete].every((method) => typeof method === "function")) {
      throw new AgentError("invalid_config", "Memory.open needs a store, such as memoryStore() returns");
    }
    return Memory.$open(name, options, (language) => StoreBackend.open(store, name, language));
  }

  /** @internal `openBackend` gets the language's code, which may be empty. */
  static async $open(
    name: string,
    options: MemoryOptions | undefined,
    openBackend: (language: string) => Promise<Backend>,
  ): Promise<Memory> {
    const {
      embed,
      models,
      language = "",
    } = check.refusingAs("invalid_config", () => {
      check.filledString(name, "the name of a memory");
      return check.checkFields(options ?? {}, "options", OPEN_OPTIONS);
    });
    if (embed !== undefined) await loadCore();
    const embedder = new Embedder(embed, models);
    return new Memory(await openBackend(language), embedder, language);
  }

  /**
   * Adds documents, and replaces those that have the same id. It splits each into passages, and embeds only the
   * passages that are new. If any document is not valid, nothing changes.
   *
   * If it fails or is aborted, what was done stays stored. Call it again with the same documents to continue.
   */
  async add(documents: readonly NewDocument[], options?: AddOptions): Promise<void> {
    const given = checkDocuments(documents);
    const checked = check.checkFields(options ?? {}, "options", ADD_OPTIONS);
    await this.#writes.call(async ({ write }) => {
      const read = (ids: string[]) => this.#backend.read(ids);
      const adding = new Adding({ read, write, choose: (models) => models }, this.#embedder, checked);
      if (given.some(({ vector }) => vector))
        checkDimensions(given, this.#embedder.ownModel(), await this.#backend.spaces());
      await adding.run(given.map(splitDocument));
    });
  }

  /**
   * Returns the ids of the documents that lack vectors from the current model, as after a change of model or a
   * failed `add`. It leaves out those that no model is cleared for.
   */
  async unembedded(): Promise<string[]> {
    return (await findUnembedded(this.#backend, this.#embedder)).map(({ document }) => document.id);
  }

  /** Embeds the passages that those documents lack vectors for. Like `add`, it continues if you call it again. */
  async embedMissing(options?: AddOptions): Promise<void> {
    const checked = check.checkFields(options ?? {}, "options", ADD_OPTIONS);
    const backend = this.#backend;
    const destination: Destination = {
      read: (ids) => backend.read(ids),
      write: (documents) => backend.updateVectors(documents),
      // A fallback's vectors would leave the documents as they are now.
      choose: (models) => models.slice(0, 1),
    };
    await new Adding(destination, this.#embedder, checked).run(await findUnembedded(backend, this.#embedder));
  }

  /** Returns the documents that match best, each with its best passage. The best document comes first. */
  search(query: string, options?: SearchOptions): Promise<MemoryHit[]> {
    return this.#searcher.search(query, options ?? {});
  }

  /** Returns a whole document, whatever its scopes, or `undefined` if there is none with this id. */
  async get(id: string): Promise<MemoryDocument | undefined> {
    const [stored] = await this.#backend.read([check.anyString(id, "id")]);
    return structuredClone(stored?.document);
  }

  /** Returns a page of whole documents, whatever their scopes. Their order depends only on their ids. */
  async list(options?: DocumentListOptions): Promise<DocumentPage> {
    const checked = check.checkFields(options ?? {}, "options", LIST_OPTIONS);
    const { where = [], limit = DEFAULT_PAGE_SIZE, cursor } = checked;
    // The one more tells whether there is another page.
    const found = await this.#backend.list(where, cursor, limit + 1);
    const documents = structuredClone(found.slice(0, limit));
    return found.length > limit ? { documents, cursor: found[limit - 1]?.id } : { documents };
  }

  /** Deletes documents, and removes their text and their vectors from the store. Unknown ids are ignored. */
  async delete(ids: string | readonly string[]): Promise<void> {
    const checked = typeof ids === "string" ? [ids] : check.listOf(check.anyString)(ids, "ids");
    await this.#writes.call(({ write }) => write([], [...new Set(checked)]));
  }

  /** Deletes all the documents. */
  clear(): Promise<void> {
    return this.#writes.call(({ clear }) => clear());
  }
}

/** "de" for "de-AT", and for "de_AT" too. */
function languageCode(value: unknown, path: string): string {
  const code = /^([a-z]{2,3})([-_]|$)/.exec(check.anyString(value, path).trim().toLowerCase())?.[1];
  return code ?? check.mustBe(path, 'a language tag, such as "de" or "pt-BR"');
}
