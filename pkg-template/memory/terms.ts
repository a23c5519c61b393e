// The engine's terms, for explanations and for a backend that keeps its own index.

import { type Engine, inEngine } from "./engine.js";

/** Stored with words and terms, which are made again if it differs. Raise it after any change to those, a stemmer's included. */
export const TERMS_VERSION = 1;

export interface QueryTerm {
  term: string;
  /** The word of the query that it came from. */
  word: string;
  weight: number;
}

export function queryTerms(query: string, language: string): QueryTerm[] {
  const { lines, numbers } = readTerms((engine) => engine.queryTerms(query, language));
  return lines.map((line, index) => {
    const [term = "", word = ""] = line.split(" ");
    return { term, word, weight: numbers[index] as number };
  });
}

/** Each term comes as often as it occurs. `length` is the passage's length for BM25. */
export function passageTerms(text: string, language: string): { terms: string[]; length: number } {
  const { lines, numbers } = readTerms((engine) => engine.passageTerms(text, language));
  return { terms: lines, length: numbers[0] as number };
}

function readTerms(find: (engine: Engine) => ReturnType<Engine["queryTerms"]>) {
  return inEngine((engine) => {
    const terms = find(engine);
    const read = { lines: terms.lines.split("\n").slice(0, -1), numbers: terms.numbers };
    terms.free();
    return read;
  });
}
