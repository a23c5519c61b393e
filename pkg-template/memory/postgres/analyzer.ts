// Puts the engine's terms into the form that Postgres indexes.
//
// A tsvector serves only as a sorted map with a GIN index: no parser or dictionary of Postgres's is involved. Each
// lexeme is the key of a term, and its one position is how often the term occurs. After a change to the keys, raise
// `TERMS_VERSION`.

import type { Ranges } from "../backend.js";
import { searchedTexts } from "../passages.js";
import { passageTerms, queryTerms, TERMS_VERSION } from "../terms.js";
import type { MemoryDocument } from "../types.js";

/** So many fit a page. A passage with more has several rows. */
const TERMS_IN_ROW = 400;
/** A tsvector has no higher position. */
const HIGHEST_COUNT = 16_383;

const FNV_OFFSET_BASIS = 0xcbf29ce484222325n;
const FNV_PRIME = 0x100000001b3n;
const KEY_SHIFTS = [40n, 32n, 24n, 16n, 8n, 0n];

interface DocumentTerms {
  /** The sum of the lengths of its passages. */
  length: number;
  rows: { passage: number; length: number; terms: string }[];
}

export class Analyzer {
  /** Terms can be compared only if they were made under the same name. */
  readonly name: string;
  readonly #language: string;
  readonly #seed: bigint;

  constructor(memoryName: string, language: string) {
    this.name = `${TERMS_VERSION}:${language}`;
    this.#language = language;
    this.#seed = fnv1a64(JSON.stringify([memoryName, this.name]), FNV_OFFSET_BASIS);
  }

  /** In the order of `queryTerms`. */
  queryTerms(words: string): { key: string; weight: number }[] {
    return queryTerms(words, this.#language).map(({ term, weight }) => ({ key: this.#keyOf(term), weight }));
  }

  documentTerms(document: MemoryDocument, passages: { ranges: Ranges }[]): DocumentTerms {
    const all: DocumentTerms = { length: 0, rows: [] };
    for (const [passage, text] of searchedTexts(document, passages).entries()) {
      const { terms, length } = passageTerms(text, this.#language);
      const lexemes = this.#lexemes(terms);
      all.length += length;
      for (let start = 0; start < lexemes.length; start += TERMS_IN_ROW) {
        all.rows.push({ passage, length, terms: lexemes.slice(start, start + TERMS_IN_ROW).join(" ") });
      }
    }
    return all;
  }

  #lexemes(terms: string[]): string[] {
    const counts = new Map<string, number>();
    for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
    return Array.from(counts, ([term, count]) => `${this.#keyOf(term)}:${Math.min(count, HIGHEST_COUNT)}`);
  }

  /**
   * 48 bits of a hash, in base64. It covers the memory's name, so a search finds no other memory's rows in the index.
   * And a GIN index keeps a key after its last row has gone, which must not be a word of a deleted text.
   */
  #keyOf(term: string): string {
    const hash = fnv1a64(term, this.#seed);
    const folded = hash ^ (hash >> 48n);
    const bytes = KEY_SHIFTS.map((shift) => Number((folded >> shift) & 0xffn));
    return btoa(String.fromCharCode(...bytes));
  }
}

/** Over the text's code units, going on from the hash `start`. */
function fnv1a64(text: string, start: bigint): bigint {
  let hash = start;
  for (let index = 0; index < text.length; index++) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(text.charCodeAt(index))) * FNV_PRIME);
  }
  return hash;
}
