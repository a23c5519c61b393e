// Vendors' real replies, which other projects recorded. They live outside the checkout.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { Agent } from "agentfold";
import { RECORDINGS, skip } from "../support/outside-data.mjs";
import { stubProvider } from "../support/provider.mjs";

const OPENAI = { protocol: "openai-compat", model: "text-embedding-3-small" };
const MODELS = {
  "openai-embeddings/base64-batch": OPENAI,
  "openai-embeddings/float-dimensions": { ...OPENAI, body: { dimensions: 768, encoding_format: null } },
  "gemini-embeddings/batch": {
    protocol: "gemini",
    model: "gemini-embedding-001",
    body: { outputDimensionality: 768 },
  },
};

function inChunks(bytes, size) {
  const stream = new ReadableStream({
    start(controller) {
      for (let at = 0; at < bytes.length; at += size) controller.enqueue(bytes.subarray(at, at + size));
      controller.close();
    },
  });
  return new Response(stream);
}

/** We always send a list, where one recording sent a lone text. */
function withListedInput(request) {
  return request.input ? { ...request, input: [request.input].flat() } : request;
}

function assertMatches(vector, { dimensions, first, last }) {
  assert.equal(vector.length, dimensions);
  assert.deepEqual(vector.slice(0, first.length), Float32Array.from(first));
  assert.equal(vector.at(-1), Math.fround(last));
}

for (const [name, model] of Object.entries(MODELS)) {
  for (const [manner, size] of Object.entries({ whole: Infinity, "split every 7 bytes": 7 })) {
    test(`${name} is asked for as recorded, and gives its vectors when ${manner}`, { skip }, async () => {
      const read = (file) => readFile(join(RECORDINGS, name, file));
      const request = withListedInput(JSON.parse(await read("request.json")));
      const { embeddings } = JSON.parse(await read("expected.json"));
      const texts = request.input ?? request.requests.map(({ content }) => content.parts[0].text);
      const { fetch, requests } = stubProvider([inChunks(await read("response.json"), size)]);

      const vectors = await new Agent({ model: { ...model, fetch } }).embed(texts);

      assert.deepEqual(requests[0].body, request);
      assert.equal(vectors.length, embeddings.length);
      for (const [index, vector] of vectors.entries()) assertMatches(vector, embeddings[index]);
    });
  }
}
