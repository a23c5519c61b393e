// `node --expose-gc samples.mjs PART CONTENDER` measures one library in a process of its own, and prints JSON.

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileStore } from "agentfold/stores/file";
import { meanNdcg, readSet } from "../../tests/package/support/retrieval.mjs";
import { agentfold, miniSearch, orama } from "./contenders.mjs";
import { loadModel, MODEL, realVectors } from "./model.mjs";

const SETS = ["cranfield", "xquad-en", "xquad-de", "xquad-zh"];
const VECTOR_QUERIES = 100;
const WORD_QUERIES = 25;
const OPENINGS = 7;
const RARE_WORD = "helicopter";
const WARM_UP = 3;
/** Orama sorts all that is above its floor. This one leaves few, and is just below every tenth best of the queries. */
const ORAMA_FLOOR = 0.4;

const CONTENDERS = { agentfold, orama, miniSearch };
const PARTS = { quality, hybrid, vectors, size, words, opening };

async function quality(contender) {
  const scores = {};
  for (const name of SETS) {
    const { documents, queries } = readSet(name);
    scores[name] = await meanNdcg(queries, (await contender.build(documents)).byWords);
  }
  return scores;
}

/** agentfold calls the model itself. Orama is given a vector for each whole abstract. */
async function hybrid(contender) {
  const { documents, queries } = readSet("cranfield");
  const model = await loadModel();
  // The 8-bit model's vector for a text depends a little on the others in its batch.
  const embedOne = async (text) => (await model([text]))[0];
  async function embed(texts) {
    const vectors = [];
    for (const text of texts) vectors.push(await embedOne(text));
    return vectors;
  }
  if (contender === agentfold) {
    const { byBoth } = await contender.build(documents, { embed: { id: MODEL, embed } });
    return { ndcg: await meanNdcg(queries, byBoth) };
  }
  const vectors = await embed(documents.map(({ text }) => text));
  const { byBoth } = await contender.build(documents.map((it, index) => ({ ...it, vector: vectors[index] })));
  return { ndcg: await meanNdcg(queries, async (text) => byBoth(text, await embedOne(text))) };
}

async function vectors(contender) {
  const { phrases, questions } = await realVectors();
  const queries = questions.slice(0, VECTOR_QUERIES);
  const { byVector } = await contender.build(withoutText(phrases));
  const { ms, results } = await timeEach(queries, (query) => byVector(query, ORAMA_FLOOR));
  let kept = 0;
  for (const [index, query] of queries.entries()) {
    kept += exactTopTen(phrases, query).filter((id) => results[index].includes(id)).length;
  }
  return { ms, kept: kept / (10 * queries.length) };
}

/** agentfold's store is on disk, so that only what a search needs is counted. Each search then has to check the files. */
async function size(contender) {
  const vectors = await realVectors();
  const directory = await mkdtemp(join(tmpdir(), "agentfold-"));
  const before = await memoryInUse();
  const { byVector } = await contender.build(withoutText(vectors.phrases), { store: fileStore(directory) });
  const after = await memoryInUse();
  const { ms } = await timeEach(vectors.questions.slice(0, VECTOR_QUERIES), (query) =>
    byVector(query, ORAMA_FLOOR),
  );
  await rm(directory, { recursive: true });
  const [heap, outside] = ["heapUsed", "external"].map((kind) => (after[kind] - before[kind]) / 1e6);
  return { ms, heap, outside };
}

function withoutText(vectors) {
  return vectors.map((vector, index) => ({ id: String(index), text: "", vector }));
}

async function words(contender) {
  const { documents, queries } = readSet("cranfield");
  const { byWords } = await contender.build(repeated(documents, 100_000));
  const { ms } = await timeEach(queries.slice(0, WORD_QUERIES), ({ text }) => byWords(text));
  return { ms };
}

/** The stored form is in memory for both. Each opening includes a first search by both, so that nothing can be put off. */
async function opening(contender) {
  const { phrases, questions } = await realVectors();
  const documents = repeated(readSet("cranfield").documents, 10_000);
  const stored = (
    await contender.build(documents.map((it, index) => ({ ...it, vector: phrases[index] })))
  ).save();
  const open = async (vector) => (await contender.restore(stored)).byBoth(RARE_WORD, vector);
  const { ms } = await timeEach(questions.slice(0, OPENINGS), open, memoryInUse);
  return { ms };
}

function repeated(documents, length) {
  return Array.from({ length }, (_, index) => ({
    id: String(index),
    text: documents[index % documents.length].text,
  }));
}

/** Gives the median CPU time of `search`, and what it found. */
async function timeEach(queries, search, prepare = () => {}) {
  for (const query of queries.slice(0, WARM_UP)) await search(query);
  const times = [];
  const results = [];
  for (const query of queries) {
    await prepare();
    const start = process.cpuUsage();
    results.push(await search(query));
    const { user, system } = process.cpuUsage(start);
    times.push((user + system) / 1000);
  }
  if (results.some((ids) => ids.length === 0)) throw new Error("A search found nothing.");
  return { ms: times.sort((first, second) => first - second)[times.length >> 1], results };
}

/** The vectors have a length of 1, so their product is the cosine. */
function exactTopTen(vectors, query) {
  const scores = vectors.map((vector) => {
    let product = 0;
    for (let index = 0; index < query.length; index++) product += vector[index] * query[index];
    return product;
  });
  const ranked = [...scores.keys()].sort((first, second) => scores[second] - scores[first]);
  return ranked.slice(0, 10).map(String);
}

async function memoryInUse() {
  for (let round = 0; round < 3; round++) {
    gc();
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  return process.memoryUsage();
}

const [part, name] = process.argv.slice(2);
console.log(JSON.stringify(await PARTS[part](CONTENDERS[name])));
