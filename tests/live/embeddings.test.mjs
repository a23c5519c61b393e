// A real embedding model behind llama.cpp's server.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Agent } from "agentfold";
import { startLocalEmbeddings } from "../../scripts/local-model/index.mjs";

let server;
before(async () => {
  server = await startLocalEmbeddings();
});
after(() => server?.stop());

function embed(texts, body) {
  const model = { protocol: "openai-compat", baseURL: server.baseURL, model: server.model, body };
  return new Agent({ model }).embed(texts);
}

/** The server gives vectors of unit length, so this is their cosine. */
function similarity(left, right) {
  return left.reduce((sum, value, index) => sum + value * right[index], 0);
}

test("texts that mean the same lie closer than texts that do not", async () => {
  const [cat, kitten, tax] = await embed(["A cat is asleep.", "The kitten naps.", "Tax is due in April."]);

  assert.equal(cat.length, 384);
  assert.ok(similarity(cat, kitten) > similarity(cat, tax) + 0.3);
});

test("a text in a later batch gets its own vector", async () => {
  const texts = Array.from({ length: 130 }, (_, index) => (index === 129 ? "A cat" : `Invoice ${index}`));
  const vectors = await embed(texts);
  const [cat] = await embed(["A cat"]);

  const index = vectors.findIndex((vector) => similarity(vector, cat) > 0.99);
  assert.equal(index, 129);
});

test("base64 gives the same vector as numbers do", async () => {
  const [fromNumbers] = await embed(["A cat"]);
  const [fromBase64] = await embed(["A cat"], { encoding_format: "base64" });

  assert.deepEqual(fromBase64, fromNumbers);
});
