// One call of `add`: it splits documents, embeds the passages that have no vector yet, and stores as it goes.

import { type Backend, isExpired, type Ranges, type StoredDocument, type StoredPassage } from "./backend.js";
import type { GivenDocument } from "./documents.js";
import { clearedFor, type Embedder, type EmbeddingModel } from "./embedder.js";
import { cleanText, searchedTexts, splitText } from "./passages.js";
import type { AddOptions } from "./types.js";

/** Documents are read and written in groups of about this many characters, vectors included. */
const GROUP_SIZE = 2_000_000;
/** What a document counts for besides its text. */
const DOCUMENT_SIZE = 100;
/** This many passages fit in one request to most providers. */
const BATCH_PASSAGES = 64;

export interface Destination extends Pick<Backend, "read" | "write"> {
  /** Of the models that are cleared for a document, those whose vectors will do. */
  choose(cleared: EmbeddingModel[]): EmbeddingModel[];
}

export interface SplitDocument extends GivenDocument {
  ranges: Ranges[];
}

/** A passage that is still to be embedded. */
interface Job {
  stored: StoredDocument;
  passage: StoredPassage;
  text: string;
}

/** The passages that the same models are cleared for. */
interface Jobs {
  models: EmbeddingModel[];
  jobs: Job[];
}

export class Adding {
  readonly #destination: Destination;
  readonly #embedder: Embedder;
  readonly #models: EmbeddingModel[];
  readonly #ownModel: string;
  readonly #options: AddOptions;
  readonly #progress = { done: 0, total: 0 };

  constructor(destination: Destination, embedder: Embedder, options: AddOptions) {
    this.#destination = destination;
    this.#embedder = embedder;
    this.#models = embedder.models();
    this.#ownModel = embedder.ownModel();
    this.#options = options;
  }

  async run(documents: SplitDocument[]): Promise<void> {
    for (const { ranges } of documents) this.#progress.total += ranges.length;
    for (const group of inGroups(documents)) {
      this.#options.signal?.throwIfAborted();
      await this.#addGroup(group);
    }
  }

  async #addGroup(group: SplitDocument[]): Promise<void> {
    const read = await this.#destination.read(group.map(({ document }) => document.id));
    const oldById = new Map(read.map((old) => [old.document.id, old]));
    const ready: StoredDocument[] = [];
    const expiredIds: string[] = [];
    const jobsByModels = new Map<string, Jobs>();
    let settled = 0;

    for (const given of group) {
      const { document, ranges } = given;
      settled += ranges.length;
      if (isExpired(document, Date.now())) {
        expiredIds.push(document.id);
        continue;
      }
      const models = this.#destination.choose(clearedFor(this.#models, document.scopes));
      const { stored, jobs } = this.#plan(given, oldById.get(document.id), models);
      if (jobs.length === 0) {
        ready.push(stored);
        continue;
      }
      const key = models.map((model) => this.#models.indexOf(model)).join();
      const shared = jobsByModels.get(key) ?? { models, jobs: [] };
      jobsByModels.set(key, shared);
      for (const job of jobs) shared.jobs.push(job);
      settled -= jobs.length;
    }

    if (ready.length + expiredIds.length > 0) await this.#destination.write(ready, expiredIds);
    this.#advance(settled);
    for (const jobs of jobsByModels.values()) await this.#embedAndStore(jobs);
  }

  #plan(given: SplitDocument, old: StoredDocument | undefined, models: EmbeddingModel[]) {
    const { document, vector } = given;
    // A text that has not changed keeps its passages, so one with the caller's own vector stays whole.
    const keptRanges = !vector && old?.document.text === document.text && old.passages.map((it) => it.ranges);
    const ranges = keptRanges || given.ranges;
    const passages = ranges.map((ranges): StoredPassage => ({ ranges }));
    const stored = { document, passages };
    const jobs: Job[] = [];
    const known = old && !vector ? this.#reusable(old, models) : undefined;
    for (const [index, text] of searchedTexts(document, passages).entries()) {
      const passage = passages[index] as StoredPassage;
      passage.embedding = vector
        ? { model: this.#ownModel, dimensions: vector.length, vector }
        : known?.get(text);
      if (models.length > 0 && !passage.embedding) jobs.push({ stored, passage, text });
    }
    return { stored, jobs };
  }

  /** The embeddings of `old` that its new version may keep, by their text. */
  #reusable(old: StoredDocument, models: EmbeddingModel[]) {
    const texts = searchedTexts(old.document, old.passages);
    const reusable = new Map<string, StoredPassage["embedding"]>();
    for (const [index, { embedding }] of old.passages.entries()) {
      if (!embedding) continue;
      // A memory that was opened without a model throws no vector away, since it could not make it again.
      const isKept = this.#models.length === 0 || models.some((it) => this.#embedder.makes(it, embedding));
      if (isKept) reusable.set(texts[index] as string, embedding);
    }
    return reusable;
  }

  /** A document is stored once it has all its vectors. After a failure it is stored with those that it has. */
  async #embedAndStore({ models, jobs }: Jobs): Promise<void> {
    const unstored = new Set<StoredDocument>();
    const store = async (documents: StoredDocument[]) => {
      for (const stored of documents) unstored.delete(stored);
      if (documents.length > 0) await this.#destination.write(documents, []);
    };
    try {
      for (let start = 0; start < jobs.length; start += BATCH_PASSAGES) {
        const batch = jobs.slice(start, start + BATCH_PASSAGES);
        await this.#embedBatch(models, batch, unstored);
        const unfinished = jobs[start + BATCH_PASSAGES]?.stored;
        await store([...unstored].filter((stored) => stored !== unfinished));
        this.#advance(batch.length);
      }
    } finally {
      await store([...unstored]);
    }
  }

  /** Adds each document that gets a vector to `changed`. */
  async #embedBatch(models: EmbeddingModel[], batch: Job[], changed: Set<StoredDocument>): Promise<void> {
    const { signal } = this.#options;
    signal?.throwIfAborted();
    const scope = [...new Set(batch.flatMap(({ stored }) => stored.document.scopes))];
    const texts = batch.map(({ text }) => text);
    const { embeddings, failure } = await this.#embedder.embed(models, texts, { scope, signal });
    for (const [index, embedding] of embeddings.entries()) {
      const { stored, passage } = batch[index] as Job;
      passage.embedding = embedding;
      changed.add(stored);
    }
    if (failure) throw failure.reason;
  }

  #advance(passages: number): void {
    this.#progress.done += passages;
    this.#options.onProgress?.({ ...this.#progress });
  }
}

export function splitDocument(given: GivenDocument): SplitDocument {
  const text = cleanText(given.document.text);
  return { ...given, ranges: given.vector ? [[0, text.length]] : splitText(text) };
}

function* inGroups(documents: SplitDocument[]): Iterable<SplitDocument[]> {
  let group: SplitDocument[] = [];
  let size = 0;
  for (const given of documents) {
    group.push(given);
    size += DOCUMENT_SIZE + given.document.text.length + (given.vector?.length ?? 0);
    if (size < GROUP_SIZE) continue;
    yield group;
    group = [];
    size = 0;
  }
  if (group.length > 0) yield group;
}
