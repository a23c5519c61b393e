// Times searches of `pgvectorMemory` on a local server. Run `npm test -- node` first, which installs what it needs.

import { test } from "node:test";
import { pgvectorMemory } from "../../tests/package/node_modules/agentfold/pkg/memory/postgres.js";
import { connect, startPgvector } from "../../tests/package/support/postgres.mjs";
import { readSet } from "../../tests/package/support/retrieval.mjs";
import { median } from "../median.mjs";
import { realVectors } from "./model.mjs";

const SIZES = [100, 10_000];
const QUERIES = 25;

async function medianMs(search) {
  const times = [];
  for (let query = 0; query < QUERIES; query++) {
    const start = performance.now();
    if ((await search(query)).length === 0) throw new Error("A search found nothing.");
    times.push(performance.now() - start);
  }
  return median(times).toFixed(0);
}

// It is a test only so that the server is stopped at its end.
test("pgvectorMemory", async (t) => {
  const pool = connect(t, await startPgvector(t));
  const { documents, queries } = readSet("cranfield");
  const { phrases, questions } = await realVectors();
  for (const length of SIZES) {
    const memory = await pgvectorMemory(pool, `of ${length}`);
    const documentAt = (_, at) => ({
      id: `${at}`,
      text: documents[at % documents.length].text,
      vector: phrases[at],
    });
    await memory.add(Array.from({ length }, documentAt));
    for (const mode of ["words", "vectors", "both"]) {
      const ms = await medianMs((at) => memory.search(queries[at].text, { mode, vector: questions[at] }));
      console.log(`${length} passages, by ${mode}: ${ms} ms`);
    }
  }
});
