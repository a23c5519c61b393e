import type { ModelRegistry } from "../models.js";
import type { Scope } from "../types/messages.js";
import type { ModelChoice } from "../types/models.js";

/** The options of `Memory.open` and `pgvectorMemory`. */
export interface MemoryOptions {
  /** The embedding model, or a list of fallbacks. Without one, the memory is searched by words. */
  embed?: ModelChoice | undefined;
  /** The registry that holds the model, if `embed` is an id. */
  models?: ModelRegistry | undefined;
  /**
   * The language of the text in Latin letters, as a tag such as `"de"` or `"pt-BR"`. Every language works
   * without it. For German, French, Italian, Portuguese, Spanish and Turkish, it joins more forms of a word.
   */
  language?: string | undefined;
}

/** A document as you give it to `add`. */
export interface NewDocument {
  id: string;
  /** Markdown or plain text, of any length. */
  text: string;
  /** It is searched together with each passage, and names the source in a UI. */
  title?: string | undefined;
  url?: string | undefined;
  /** Any JSON object. `where` filters by its fields. */
  metadata?: object | undefined;
  /** Labels the document. A search returns it only if `readScopes` has all of these. */
  scopes?: readonly string[] | undefined;
  /**
   * Your own embedding of the whole text, which is then not split. If the memory has `embed`, the vector must
   * be from that model.
   */
  vector?: ArrayLike<number> | undefined;
  /** When to delete the document, as a date or in milliseconds since 1970. */
  expiresAt?: Date | number | undefined;
}

/** A document as `get` and `list` return it. It has no `vector`. */
export interface MemoryDocument {
  id: string;
  text: string;
  title?: string;
  url?: string;
  metadata?: Record<string, unknown>;
  scopes: string[];
  /** In milliseconds since 1970. */
  expiresAt?: number;
}

/** A document that a search found. */
export interface MemoryHit extends Omit<MemoryDocument, "expiresAt"> {
  /** The document's best passage, under its headings. */
  text: string;
  /**
   * Higher is better. It is BM25 for a search by words, and the cosine for a search by vectors. For a search by
   * both it is from 0 to 1. Compare it only with the other scores of the same search.
   */
  score: number;
  /** Why the passage ranked as it did. It is present only with `explain: true`. */
  explanation?: {
    /** The words of the query that matched, with the part of the BM25 score that each gave, highest first. */
    words: { word: string; score: number }[];
    /** The cosine of the passage's vector and the query's, if the two were compared. */
    similarity?: number;
  };
}

export type WhereValue = string | number | boolean | null;

export type Where = Record<string, WhereValue | readonly WhereValue[]>;

/** The options of `memory.search`. */
export interface SearchOptions {
  /** The most documents to return. Default: 10. */
  limit?: number | undefined;
  /**
   * Keeps the documents whose metadata has all of these values. A list matches any of its values, whether it
   * is here or in the metadata.
   */
  where?: Where | undefined;
  /** The scopes that the caller may read. Default: none, so only unlabelled documents are found. */
  readScopes?: readonly string[] | undefined;
  /** Labels the query. If no embedding model is cleared for it, the search is by words alone. */
  scope?: Scope | undefined;
  /** Your own embedding of the query. */
  vector?: ArrayLike<number> | undefined;
  /** Default: `"both"`, which is by words alone where there are no vectors to compare. */
  mode?: "words" | "vectors" | "both" | undefined;
  /**
   * A passage whose cosine with the query is below this is found only if its words match. The right value
   * depends on the model. Default: every passage counts as similar enough.
   */
  minSimilarity?: number | undefined;
  /** Adds `explanation` to each hit. */
  explain?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

export interface AddOptions {
  /** Called as the work goes on. The numbers count passages. */
  onProgress?: ((progress: { done: number; total: number }) => void) | undefined;
  signal?: AbortSignal | undefined;
}

export interface DocumentListOptions {
  /** As in `search`. */
  where?: Where | undefined;
  /** The most documents to return. Default: 100. */
  limit?: number | undefined;
  /** The `cursor` of the page before. */
  cursor?: string | undefined;
}

export interface DocumentPage {
  documents: MemoryDocument[];
  /** Pass this to `list` for the next page. It is absent on the last page. */
  cursor?: string;
}
