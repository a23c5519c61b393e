// The engine's index of one memory's passages, with the vector spaces that it knows only by number.

import { fromBase64, toBase64 } from "../../base64.js";
import { type Embedding, isSameSpace, type Query, type StoredPassage, type VectorSpace } from "../backend.js";
import { type Engine, engine, inEngine, isEngineAlive } from "../engine.js";

/** In the engine's list of hits. */
const NUMBERS_IN_HIT = 4;
/** Fewer retired passages than this are not worth a new index. */
const FEW_PASSAGES = 1000;
const NO_SPACE = -1;
export const LEFT_OUT = 0xffffffff;

let scratch = new Uint8Array(0);

/** The array lasts until the next call. A new one for each vector would cost more than filling it. */
function inScratch(length: number) {
  if (scratch.length < length) scratch = new Uint8Array(length);
  return scratch.subarray(0, length);
}

interface PassageHit {
  document: number;
  passage: number;
  score: number;
  similarity: number | undefined;
  termScores: ArrayLike<number>;
}

export class PassageIndex {
  readonly #engine = engine();
  readonly #index: InstanceType<Engine["SearchIndex"]>;
  /** Each with the number of passages in use that have a vector in it. */
  readonly #spaces: { space: VectorSpace; passages: number }[] = [];
  /** For each passage, the place of its space in `#spaces`. */
  readonly #spaceOfPassage: number[] = [];
  #retired = 0;

  constructor(language: string) {
    this.#index = this.#inEngine(({ SearchIndex }) => new SearchIndex(language));
  }

  /** The engine only hides a retired passage, so an index is replaced once most of its passages are retired. */
  get isUsable(): boolean {
    const isWasteful = this.#retired > FEW_PASSAGES && 2 * this.#retired > this.#spaceOfPassage.length;
    return isEngineAlive(this.#engine) && !isWasteful;
  }

  /** Gives the number of the first. Their vectors are in the stored form, and `addWords` must follow. */
  addPassages(documentNumber: number, passages: StoredPassage[]): number {
    const first = this.#spaceOfPassage.length;
    for (const { embedding } of passages) {
      const space = embedding ? this.#countIn(embedding) : NO_SPACE;
      const vector = fromBase64(String(embedding?.vector ?? ""), inScratch);
      this.#inEngine(() => this.#index.addPassage(documentNumber, space, vector));
      this.#spaceOfPassage.push(space);
    }
    return first;
  }

  /** `numbers` has the number of each of the list's passages, or `LEFT_OUT`. */
  addWords(list: string, numbers: number[]): void {
    const bytes = fromBase64(list, inScratch);
    const isWhole = this.#inEngine(() => this.#index.addWords(bytes, Uint32Array.from(numbers)));
    if (!isWhole) throw new Error("the list of words is damaged");
  }

  /** Notes that no search will see these passages again. */
  retire(first: number, count: number): void {
    this.#retired += count;
    for (const space of this.#spaceOfPassage.slice(first, first + count)) {
      const counted = this.#spaces[space];
      if (counted) counted.passages--;
    }
  }

  embeddingOf(passage: number): Embedding | undefined {
    const space = this.#spaces[this.#spaceOfPassage[passage] ?? NO_SPACE]?.space;
    return space && { ...space, vector: toBase64(this.#inEngine(() => this.#index.vector(passage))) };
  }

  spaces(): VectorSpace[] {
    return this.#spaces.filter(({ passages }) => passages > 0).map(({ space }) => space);
  }

  /** `visible` has a byte for each document's number, which is 0 if the document is not to be found. */
  search({ words, embedding, minSimilarity, limit, explain }: Query, visible: Uint8Array): PassageHit[] {
    const space = embedding ? this.#placeOf(embedding) : NO_SPACE;
    const vector = embedding?.vector ?? new Float32Array();
    const numbers = this.#inEngine(() =>
      this.#index.search(words, vector, space, minSimilarity, visible, limit),
    );

    const hits: PassageHit[] = [];
    for (let at = 0; at < numbers.length; at += NUMBERS_IN_HIT) {
      const [document = 0, passage = 0, score = 0, cosine] = numbers.subarray(at, at + NUMBERS_IN_HIT);
      hits.push({
        document,
        passage,
        score,
        similarity: Number.isNaN(cosine) ? undefined : cosine,
        termScores: [],
      });
    }
    if (explain && words !== undefined) this.#explain(hits, words, visible);
    return hits;
  }

  free(): void {
    if (isEngineAlive(this.#engine)) this.#inEngine(() => this.#index.free());
  }

  #explain(hits: PassageHit[], words: string, visible: Uint8Array): void {
    const passages = Uint32Array.from(hits, ({ passage }) => passage);
    const scores = this.#inEngine(() => this.#index.termScores(words, visible, passages));
    const terms = scores.length / hits.length;
    for (const [row, hit] of hits.entries()) hit.termScores = scores.subarray(row * terms, (row + 1) * terms);
  }

  #placeOf(wanted: VectorSpace): number {
    return this.#spaces.findIndex(({ space }) => isSameSpace(space, wanted));
  }

  /** Counts one more passage in a space, and gives that space's place. */
  #countIn(space: VectorSpace): number {
    const { model, dimensions } = space;
    const place = this.#placeOf(space);
    const counted = this.#spaces[place];
    if (!counted) return this.#spaces.push({ space: { model, dimensions }, passages: 1 }) - 1;
    counted.passages++;
    return place;
  }

  #inEngine<Result>(action: (instance: Engine) => Result): Result {
    return inEngine(action, this.#engine);
  }
}
