// all-MiniLM-L6-v2 through transformers.js, and the vectors that are made with it once and then cached.

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ensureOnnxEmbedder } from "../../scripts/local-model/onnx-embedder.mjs";
import { ensureCached } from "../../scripts/toolchain/cache.mjs";
import { readSet } from "../../tests/package/support/retrieval.mjs";

export const MODEL = "Xenova/all-MiniLM-L6-v2";
export const DIMENSIONS = 384;

const PHRASES = 100_000;
const PHRASE_WORDS = 8;
const BATCH = 100;

/** Gives a function from texts to their vectors. */
export async function loadModel() {
  const { env, pipeline } = await import("@huggingface/transformers");
  env.allowRemoteModels = false;
  env.localModelPath = await ensureOnnxEmbedder();
  const extract = await pipeline("feature-extraction", MODEL, { dtype: "q8" });
  return async (texts) => (await extract(texts, { pooling: "mean", normalize: true })).tolist();
}

/** The vectors of 100,000 different phrases from Cranfield's abstracts, and those of its questions. */
export async function realVectors() {
  const directory = await ensureCached(`cranfield-vectors-${PHRASES}`, async (directory) => {
    await mkdir(directory, { recursive: true });
    const embed = await loadModel();
    const { documents, queries } = readSet("cranfield");
    const questions = queries.map(({ text }) => text);
    await writeFile(join(directory, "questions"), await embedAll(embed, questions));
    await writeFile(join(directory, "phrases"), await embedAll(embed, phrasesOf(documents)));
  });
  const [phrases, questions] = await Promise.all(
    ["phrases", "questions"].map((name) => readVectors(join(directory, name))),
  );
  return { phrases, questions };
}

/** One starts at every second word. */
function phrasesOf(documents) {
  const words = documents.flatMap(({ text }) => text.match(/[a-z]+/g));
  const phrases = new Set();
  for (let start = 0; phrases.size < PHRASES && start < words.length; start += 2) {
    phrases.add(words.slice(start, start + PHRASE_WORDS).join(" "));
  }
  if (phrases.size < PHRASES) throw new Error(`There are only ${phrases.size} phrases.`);
  return [...phrases];
}

async function embedAll(embed, texts) {
  const all = new Float32Array(texts.length * DIMENSIONS);
  for (let start = 0; start < texts.length; start += BATCH) {
    const vectors = await embed(texts.slice(start, start + BATCH));
    all.set(vectors.flat(), start * DIMENSIONS);
  }
  return all;
}

async function readVectors(path) {
  const all = new Float32Array(new Uint8Array(await readFile(path)).buffer);
  const vectorAt = (_, index) => all.subarray(index * DIMENSIONS, (index + 1) * DIMENSIONS);
  return Array.from({ length: all.length / DIMENSIONS }, vectorAt);
}
