// The public retrieval sets, and how a search is scored on them. The benchmark uses these too.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { OUTSIDE_DATA, skipWithout } from "./outside-data.mjs";

const FOLDER = join(OUTSIDE_DATA, "retrieval");
const RANKS = 10;

export const skip = skipWithout(FOLDER);

/** Gives `{ documents: [{ id, text }], queries: [{ text, relevant }] }`. */
export function readSet(name) {
  const path = join(FOLDER, `${name}.json`);
  if (!existsSync(path)) throw new Error(`${path} is missing. Set AGENTFOLD_TEST_DATA.`);
  return JSON.parse(readFileSync(path, "utf8"));
}

/** The mean nDCG@10, with binary relevance. `search` takes a query's text, and gives ids from the best down. */
export async function meanNdcg(queries, search) {
  const gain = (ranks) => ranks.reduce((sum, rank) => sum + 1 / Math.log2(rank + 2), 0);
  let total = 0;
  for (const { text, relevant } of queries) {
    const found = (await search(text)).slice(0, RANKS);
    const ranks = [...found.keys()].filter((rank) => relevant.includes(found[rank]));
    total += gain(ranks) / gain([...relevant.keys()].slice(0, RANKS));
  }
  return total / queries.length;
}
