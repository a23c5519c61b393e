// What `Memory` needs of the place that keeps and searches its documents. All input has been checked by then.

import type { MemoryDocument, WhereValue } from "./types.js";

/** Two vectors may be compared only if both of these are the same. */
export interface VectorSpace {
  /** The model's name. It is empty for the caller's own vectors in a memory that has no model. */
  model: string;
  dimensions: number;
}

export interface Embedding extends VectorSpace {
  /** A string is the backend's own form, as its `read` gave it. */
  vector: Float32Array | string;
}

export type NewEmbedding = VectorSpace & { vector: Float32Array };

/** The start and the end of each heading, and then those of the body, in the text that `cleanText` gives. */
export type Ranges = number[];

export interface StoredPassage {
  ranges: Ranges;
  embedding?: Embedding | undefined;
}

export interface StoredDocument {
  document: MemoryDocument;
  passages: StoredPassage[];
}

/** A document must have one of the values, for each of the keys. */
export type Conditions = [key: string, values: WhereValue[]][];

export interface Query {
  /** Absent for a search by vectors alone. */
  words: string | undefined;
  /** Absent for a search by words alone. */
  embedding: NewEmbedding | undefined;
  minSimilarity: number;
  where: Conditions;
  readScopes: string[];
  limit: number;
  explain: boolean;
}

/** A document, by its best passage. */
export interface Match {
  document: MemoryDocument;
  ranges: Ranges;
  score: number;
  similarity: number | undefined;
  /** With `explain`, a score for each of the query's `queryTerms`. */
  termScores: ArrayLike<number>;
}

/** No method gives a document that has expired, and each may delete those. The caller changes nothing that it gets. */
export interface Backend {
  /** Leaves out the ids that it does not have. */
  read(ids: string[]): Promise<StoredDocument[]>;
  /** In an order that depends only on the ids, from the first after `afterId`. */
  list(where: Conditions, afterId: string | undefined, limit: number): Promise<MemoryDocument[]>;
  /** Those that some passage has a vector in. */
  spaces(): Promise<VectorSpace[]>;
  /** Ranks as search/src/index.rs does. */
  search(query: Query): Promise<Match[]>;
  /** Adds or replaces each of `documents` whole, and deletes `deletedIds`. No id comes twice. */
  write(documents: StoredDocument[], deletedIds: string[]): Promise<void>;
  /**
   * Stores the vectors of `documents`. It leaves out any whose stored `document` differs or is gone, in the same
   * atomic step.
   */
  updateVectors(documents: StoredDocument[]): Promise<void>;
  clear(): Promise<void>;
}

export function isExpired({ expiresAt = Number.POSITIVE_INFINITY }: MemoryDocument, now: number): boolean {
  return expiresAt <= now;
}

export function isSameSpace(first: VectorSpace, second: VectorSpace): boolean {
  return first.model === second.model && first.dimensions === second.dimensions;
}
