// One call of `search`: it settles what the query is compared with, and turns the backend's matches into hits.

import { AgentError } from "../errors.js";
import { type Backend, isSameSpace, type Match, type NewEmbedding, type VectorSpace } from "./backend.js";
import * as check from "./checks.js";
import { clearedFor, type Embedder } from "./embedder.js";
import { cleanText, passageText } from "./passages.js";
import { type QueryTerm, queryTerms } from "./terms.js";
import type { MemoryHit } from "./types.js";

const DEFAULT_LIMIT = 10;
const LARGEST_LIMIT = 2 ** 31 - 1;
/** In characters. A question stands at the start or the end of a long text, so both ends are kept. */
const LONGEST_QUERY = 2000;
const MODES = ["words", "vectors", "both"];

const OPTIONS = {
  limit: check.optional(check.count),
  where: check.optional(check.conditions),
  readScopes: check.optional(check.labels),
  scope: check.optional(check.labels),
  vector: check.optional(check.vector),
  mode: check.optional((value, path) =>
    MODES.includes(value as string) ? (value as string) : check.mustBe(path, '"words", "vectors" or "both"'),
  ),
  minSimilarity: check.optional(check.cosine),
  explain: check.optional(check.flag),
  signal: check.optional(check.abortSignal),
};

type Options = check.CheckedFields<typeof OPTIONS>;

export class Searcher {
  readonly #backend: Backend;
  readonly #embedder: Embedder;
  readonly #language: string;
  #hasWarned = false;

  constructor(backend: Backend, embedder: Embedder, language: string) {
    this.#backend = backend;
    this.#embedder = embedder;
    this.#language = language;
  }

  async search(givenQuery: unknown, givenOptions: unknown): Promise<MemoryHit[]> {
    const query = shortened(check.anyString(givenQuery, "query").trim());
    const options = check.checkFields(givenOptions, "options", OPTIONS);
    const { vector, mode, explain, signal } = options;
    signal?.throwIfAborted();

    let matches: Match[];
    if (mode === "words") matches = await this.#find(query, undefined, options);
    else if (vector) matches = await this.#findByOwnVector(query, vector, options);
    else matches = await this.#find(query, await this.#embedQuery(query, options), options);
    const terms = explain ? queryTerms(query, this.#language) : undefined;
    return matches.map((match) => toHit(match, terms));
  }

  async #find(query: string, embedding: NewEmbedding | undefined, options: Options): Promise<Match[]> {
    const { mode, limit = DEFAULT_LIMIT, where = [], readScopes = [], minSimilarity = -1, explain } = options;
    const words = (embedding && mode === "vectors") || !query ? undefined : query;
    if (!embedding && !words) return [];
    return this.#backend.search({
      words,
      embedding,
      minSimilarity,
      where,
      readScopes,
      limit: Math.min(limit, LARGEST_LIMIT),
      explain: explain === true,
    });
  }

  /** The caller's vector is taken to be from the memory's model, or else from that of the caller's other vectors. */
  async #findByOwnVector(query: string, vector: Float32Array, options: Options): Promise<Match[]> {
    const embedding = { model: this.#embedder.ownModel(), dimensions: vector.length, vector };
    const matches = await this.#find(query, embedding, options);
    if (matches.some(({ similarity }) => similarity !== undefined)) return matches;

    const spaces = await this.#backend.spaces();
    const isStored = (wanted: VectorSpace) => spaces.some((space) => isSameSpace(space, wanted));
    if (spaces.length === 0 || isStored(embedding)) return matches;
    const unnamed = { ...embedding, model: "" };
    if (isStored(unnamed)) return this.#find(query, unnamed, options);
    const message = `options.vector counts as ${describe([embedding])}, and cannot be compared with ${describe(spaces)}`;
    throw new AgentError("invalid_input", message);
  }

  /** `undefined` if the search has to do with words. */
  async #embedQuery(query: string, options: Options): Promise<NewEmbedding | undefined> {
    const { mode, scope = [], signal } = options;
    const models = this.#embedder.models();
    if (models.length === 0) {
      if (mode !== "vectors") return undefined;
      throw new AgentError("invalid_input", "a search by vectors needs `vector`, or a memory with `embed`");
    }

    const spaces = await this.#backend.spaces();
    // A query is not sent to a model that has made none of the vectors.
    const usable = clearedFor(models, scope).filter(({ name }) => spaces.some(({ model }) => model === name));
    let embedding: NewEmbedding | undefined;
    if (query && usable.length > 0) {
      const { embeddings, failure } = await this.#embedder.embed(usable, [query], { scope, signal });
      if (failure) throw failure.reason;
      embedding = embeddings[0];
    }

    const outdated = spaces.filter((space) => !models.some((model) => this.#embedder.makes(model, space)));
    if (outdated.length > 0)
      this.#reportOutdated(outdated, mode === "vectors" && outdated.length === spaces.length);
    return spaces.some((space) => embedding && isSameSpace(space, embedding)) ? embedding : undefined;
  }

  #reportOutdated(outdated: VectorSpace[], isFatal: boolean): void {
    const message =
      `this memory has vectors from another embedding model: ${describe(outdated)}. ` +
      "Those documents are found only by their words until you call embedMissing()";
    if (isFatal) throw new AgentError("invalid_config", message);
    if (!this.#hasWarned) console.warn(`agentfold: ${message}.`);
    this.#hasWarned = true;
  }
}

function describe(spaces: VectorSpace[]): string {
  return spaces
    .map(({ model, dimensions }) => `${model || "your own"} (${dimensions} dimensions)`)
    .join(", ");
}

function shortened(query: string): string {
  if (query.length <= LONGEST_QUERY) return query;
  const ends = `${query.slice(0, LONGEST_QUERY / 2)}\n${query.slice(-LONGEST_QUERY / 2)}`;
  return ends.replace(/\p{Surrogate}/gu, "");
}

/** `terms` are given if the hit is to be explained. */
function toHit(match: Match, terms: QueryTerm[] | undefined): MemoryHit {
  const { id, text, expiresAt: _, ...details } = match.document;
  const hit = {
    id,
    text: passageText(cleanText(text), match.ranges),
    score: match.score,
    ...structuredClone(details),
  };
  return terms ? { ...hit, explanation: explain(match, terms) } : hit;
}

function explain({ termScores, similarity }: Match, terms: QueryTerm[]): MemoryHit["explanation"] {
  const scoreByWord = new Map<string, number>();
  for (const [index, { word }] of terms.entries()) {
    const score = termScores[index] ?? 0;
    if (score > 0) scoreByWord.set(word, (scoreByWord.get(word) ?? 0) + score);
  }
  const words = Array.from(scoreByWord, ([word, score]) => ({ word, score }));
  words.sort((first, second) => second.score - first.score);
  return similarity === undefined ? { words } : { words, similarity };
}
