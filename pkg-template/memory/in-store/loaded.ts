// A memory's documents as of one revision, in this process's memory.

import {
  type Conditions,
  isExpired,
  type Match,
  type Query,
  type Ranges,
  type VectorSpace,
} from "../backend.js";
import { isReadable, meetsConditions } from "../filter.js";
import type { MemoryDocument } from "../types.js";
import type { Catalog } from "./catalog.js";
import { LEFT_OUT, PassageIndex } from "./passage-index.js";
import { type Segment, type SegmentContent, type SegmentDocument, wordListOf } from "./segments.js";

/** Most documents have no label, and share this. */
const NO_SCOPES: string[] = [];

interface Entry {
  document: MemoryDocument;
  revision: string;
  segmentId: string;
  /** Of each passage. It is left out where the one passage is the whole text, which saves much for short texts. */
  ranges: Ranges[] | undefined;
  /** Its own number in the index, and that of its first passage. */
  number: number;
  firstPassage: number;
}

export class LoadedDocuments {
  revision = "";
  readonly #index: PassageIndex;
  readonly #segments = new Map<string, Segment & { entries: Entry[] }>();
  readonly #byId = new Map<string, Entry>();
  readonly #byNumber: (Entry | undefined)[] = [];
  readonly #expiring = new Set<Entry>();
  #isWhole = true;
  /** These two are worked out when they are asked for, and kept until a document changes. */
  #sortedIds: string[] | undefined;
  #lastFilter: { key: string; visible: Uint8Array } | undefined;

  constructor(language: string) {
    this.#index = new PassageIndex(language);
  }

  get isUsable(): boolean {
    return this.#isWhole && this.#index.isUsable;
  }

  get segments(): Segment[] {
    return [...this.#segments.values()];
  }

  hasSegment(id: string): boolean {
    return this.#segments.has(id);
  }

  segmentOf(documentId: string): string | undefined {
    return this.#byId.get(documentId)?.segmentId;
  }

  /** `records` has each segment of `catalog` that is not loaded yet. */
  update(catalog: Catalog, records: Map<string, string>): void {
    this.#sortedIds = undefined;
    this.#lastFilter = undefined;
    // If this fails halfway, some passages lack their words.
    this.#isWhole = false;
    for (const [id, record] of records) this.#addSegment(id, JSON.parse(record));
    this.#isWhole = true;
    const current = new Set(catalog.segments);
    for (const { id, entries } of this.#segments.values()) {
      if (current.has(id)) continue;
      for (const entry of entries) if (entry.segmentId === id) this.#remove(entry);
      this.#segments.delete(id);
    }
    this.revision = catalog.revision;
  }

  expiredIds(): string[] {
    const now = Date.now();
    const ids: string[] = [];
    for (const { document } of this.#expiring) if (isExpired(document, now)) ids.push(document.id);
    return ids;
  }

  read(ids: string[]): SegmentDocument[] {
    const entries = ids.flatMap((id) => this.#byId.get(id) ?? []);
    return entries.filter(({ document }) => !isExpired(document, Date.now())).map((it) => this.#toStored(it));
  }

  readSegment(id: string): SegmentDocument[] {
    return this.#segments.get(id)?.entries.map((entry) => this.#toStored(entry)) ?? [];
  }

  list(where: Conditions, afterId: string | undefined, limit: number): MemoryDocument[] {
    this.#sortedIds ??= [...this.#byId.keys()].sort();
    const documents: MemoryDocument[] = [];
    for (const id of this.#sortedIds) {
      if (documents.length === limit) break;
      if (afterId !== undefined && id <= afterId) continue;
      const { document } = this.#byId.get(id) as Entry;
      if (meetsConditions(document, where) && !isExpired(document, Date.now())) documents.push(document);
    }
    return documents;
  }

  spaces(): VectorSpace[] {
    return this.#index.spaces();
  }

  search(query: Query): Match[] {
    return this.#index
      .search(query, this.#visibleTo(query))
      .map(({ document: number, passage, ...scores }) => {
        const entry = this.#byNumber[number] as Entry;
        return {
          document: entry.document,
          ranges: rangesOf(entry)[passage - entry.firstPassage] as Ranges,
          ...scores,
        };
      });
  }

  free(): void {
    this.#index.free();
  }

  #visibleTo({ where, readScopes }: Query): Uint8Array {
    // An expired document is here only while the store refuses to delete it.
    const expired = new Set(this.expiredIds());
    const key = JSON.stringify([where, readScopes, expired.size]);
    if (this.#lastFilter?.key === key) return this.#lastFilter.visible;

    const visible = new Uint8Array(this.#byNumber.length);
    for (const { document, number } of this.#byId.values()) {
      const isVisible = isReadable(document, readScopes) && meetsConditions(document, where);
      if (isVisible && !expired.has(document.id)) visible[number] = 1;
    }
    this.#lastFilter = { key, visible };
    return visible;
  }

  #addSegment(id: string, content: SegmentContent): void {
    const firstNew = this.#byNumber.length;
    const entries = content.documents.map((stored) => this.#enter(stored, id));
    const numbers: number[] = [];
    for (const { number, firstPassage, ranges } of entries) {
      const end = firstPassage + (ranges?.length ?? 1);
      for (let passage = firstPassage; passage < end; passage++)
        numbers.push(number < firstNew ? LEFT_OUT : passage);
    }
    if (this.#byNumber.length > firstNew) this.#index.addWords(wordListOf(content), numbers);
    this.#segments.set(id, { id, size: content.size, entries });
  }

  #enter(stored: SegmentDocument, segmentId: string): Entry {
    const { document, revision, passages } = stored;
    const known = this.#byId.get(document.id);
    if (known?.revision === revision) {
      known.segmentId = segmentId;
      return known;
    }
    if (known) this.#remove(known);

    if (document.scopes.length === 0) document.scopes = NO_SCOPES;
    const ranges = passages.map((passage) => passage.ranges);
    const isWhole = ranges.length === 1 && isWholeText(ranges[0] as Ranges, document.text);
    const number = this.#byNumber.push(undefined) - 1;
    const firstPassage = this.#index.addPassages(number, passages);
    const entry = {
      document,
      revision,
      segmentId,
      ranges: isWhole ? undefined : ranges,
      number,
      firstPassage,
    };
    this.#byNumber[number] = entry;
    this.#byId.set(document.id, entry);
    if (document.expiresAt !== undefined) this.#expiring.add(entry);
    return entry;
  }

  #remove(entry: Entry): void {
    if (this.#byNumber[entry.number] !== entry) return;
    this.#byNumber[entry.number] = undefined;
    this.#byId.delete(entry.document.id);
    this.#expiring.delete(entry);
    this.#index.retire(entry.firstPassage, rangesOf(entry).length);
  }

  #toStored(entry: Entry): SegmentDocument {
    const passages = rangesOf(entry).map((ranges, index) => {
      return { ranges, embedding: this.#index.embeddingOf(entry.firstPassage + index) };
    });
    return { document: entry.document, revision: entry.revision, passages };
  }
}

function rangesOf({ ranges, document }: Entry): Ranges[] {
  return ranges ?? [[0, document.text.length]];
}

function isWholeText(ranges: Ranges, text: string): boolean {
  return ranges[0] === 0 && ranges[1] === text.length;
}
