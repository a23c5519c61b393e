import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "agentfold";
import { testModel } from "agentfold/testing";
import { errorReply, modelFor } from "../support/openai.mjs";
import { startProvider, stubProvider } from "../support/provider.mjs";
import { aborted, deferred, never } from "../support/waiting.mjs";

const numerals = (count) => Array.from({ length: count }, (_, index) => String(index));
const vectorsOf = (texts) => texts.map((text) => Float32Array.of(Number(text)));

/** A synthetic reply: each text's vector is the number that it spells, and the last comes first. */
function reversedReply({ body }) {
  const data = body.input.map((text, index) => ({ index, embedding: [Number(text)] }));
  return Response.json({ data: data.reverse() });
}

test("many texts go in batches, and their vectors come in input order", async (t) => {
  const provider = await startProvider(t, reversedReply);
  const vectors = await new Agent({ model: modelFor(provider) }).embed(numerals(300));

  assert.deepEqual(vectors, vectorsOf(numerals(300)));
  assert.deepEqual(
    provider.requests.map(({ body }) => body.input.length),
    [100, 100, 100],
  );
});

test("no texts make no request", async () => {
  const provider = stubProvider([]);

  assert.deepEqual(await new Agent({ model: modelFor(provider) }).embed([]), []);
  assert.deepEqual(provider.requests, []);
});

test("an adapter in roles.embed may give any array of numbers", async () => {
  const adapter = { embed: async () => [[1, 2], Float64Array.of(3, 4)] };
  const agent = new Agent({ model: testModel([]), roles: { embed: adapter } });

  assert.deepEqual(await agent.embed(["a", "b"]), [Float32Array.of(1, 2), Float32Array.of(3, 4)]);
});

test("a fallback after the first batch does every text, so that no two models' vectors mix", async () => {
  const provider = stubProvider([reversedReply, errorReply(401, "Revoked")]);
  const fallback = { embed: async (texts) => texts.map(() => [-1]) };
  const vectors = await new Agent({ model: [modelFor(provider), fallback] }).embed(numerals(130));

  assert.deepEqual(vectors, Array(130).fill(Float32Array.of(-1)));
});

test("a reply with too few vectors is invalid_response", async () => {
  const agent = new Agent({ model: { embed: async () => [[1]] } });

  await assert.rejects(agent.embed(["a", "b"]), { code: "invalid_response", message: /1 vectors for 2/ });
});

test("a protocol without embeddings points to roles.embed", async () => {
  const agent = new Agent({ model: modelFor(stubProvider([]), { protocol: "anthropic" }) });

  await assert.rejects(agent.embed(["a"]), { code: "invalid_config", message: /roles\.embed/ });
});

test("labelled texts pass over a model that is not cleared", async () => {
  const [cloud, local] = [stubProvider(reversedReply), stubProvider(reversedReply)];
  const agent = new Agent({ model: [modelFor(cloud), modelFor(local, { allowScopes: ["pii"] })] });

  assert.deepEqual(await agent.embed(["7"], { scope: "pii" }), vectorsOf(["7"]));
  assert.deepEqual(cloud.requests, []);
});

test("the agent's scope holds beside the call's", async () => {
  const provider = stubProvider(reversedReply);
  const agent = new Agent({ model: modelFor(provider, { allowScopes: ["pii"] }), scope: "health" });

  await assert.rejects(agent.embed(["7"], { scope: "pii" }), { code: "scope_violation", message: /health/ });
  assert.deepEqual(provider.requests, []);
});

test("an abort rejects with its reason and closes the connection", async (t) => {
  const arrival = deferred();
  const provider = await startProvider(t, (request) => {
    arrival.resolve(request);
    return never();
  });
  const controller = new AbortController();
  const vectors = new Agent({ model: modelFor(provider) }).embed(["a"], { signal: controller.signal });
  const request = await arrival.promise;
  controller.abort(new Error("The user left"));

  await assert.rejects(vectors, { message: "The user left" });
  await aborted(request.signal);
});

test("a signal that has aborted already sends nothing", async () => {
  const provider = stubProvider(reversedReply);
  const vectors = new Agent({ model: modelFor(provider) }).embed(["7"], { signal: AbortSignal.abort() });

  await assert.rejects(vectors, { name: "AbortError" });
  assert.deepEqual(provider.requests, []);
});
