import assert from "node:assert/strict";
import { test } from "node:test";
import { createOpenAI } from "@ai-sdk/openai";
import { Agent, AgentError, ModelRegistry } from "agentfold";
import { fromEmbeddingModel } from "agentfold/ai-sdk";
import { Memory } from "agentfold/memory";
import { memoryStore } from "agentfold/stores";
import { createOpenAI as createOpenAIv2 } from "openai-v2";
import { fakeEmbedder } from "../support/embedder.mjs";
import { idsOf } from "../support/memory-checks.mjs";
import { runProgram } from "../support/program.mjs";
import { stubProvider } from "../support/provider.mjs";
import { numbered } from "../support/store-conformance.mjs";

const PETS = [
  { id: "cat", text: "A cat" },
  { id: "dog", text: "A dog" },
];

const failing = (traits) =>
  fakeEmbedder({ embed: () => Promise.reject(new AgentError("quota", "No credit")), ...traits });

function vectorsFor({ body }) {
  const vectorOf = (text) => [text.length, ...Array((body.dimensions ?? 2) - 1).fill(1)];
  return Response.json({ data: body.input.map((text, index) => ({ index, embedding: vectorOf(text) })) });
}

function hosted(provider, options) {
  const { fetch } = provider;
  return { protocol: "openai-compat", model: "small", baseURL: "http://mock.invalid/v1", fetch, ...options };
}

const MANY = {
  "many documents": numbered(150).map((id) => ({ id, text: `text ${id}` })),
  "one long document": [
    {
      id: "long",
      text: numbered(150)
        .map((id) => `# Part\ntext ${id}`)
        .join("\n"),
    },
  ],
};

for (const [name, documents] of Object.entries(MANY)) {
  test(`a failed or aborted add of ${name} is continued, and no passage is paid for twice`, async () => {
    const store = memoryStore();
    const controller = new AbortController();
    const paid = [];
    const provider = stubProvider((request) => {
      if (provider.requests.length === 3) return new Response("No", { status: 400 });
      if (provider.requests.length === 8) controller.abort(new Error("Stopped"));
      else paid.push(...request.body.input);
      return vectorsFor(request);
    });
    const embed = hosted(provider, { compat: { embeddingBatch: 10 } });
    const add = async (options) => (await Memory.open(store, "a", { embed })).add(documents, options);

    await assert.rejects(add(), { code: "bad_request" });
    await assert.rejects(add({ signal: controller.signal }), { message: "Stopped" });
    const progress = [];
    await add({ onProgress: ({ done, total }) => progress.push(`${done}/${total}`) });
    await add();

    assert.deepEqual([paid.length, new Set(paid).size], [150, 150]);
    assert.deepEqual(progress, ["60/150", "124/150", "150/150"]);
  });
}

test("a change of model is reported, its vectors are not compared, and they can be replaced", async (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  const store = memoryStore();
  await (await Memory.open(store, "a", { embed: fakeEmbedder({ id: "old" }) })).add(PETS);

  const embed = fakeEmbedder({ id: "new" });
  const memory = await Memory.open(store, "a", { embed });
  assert.deepEqual([await memory.search("kitten"), idsOf(await memory.search("dog"))], [[], ["dog"]]);
  await assert.rejects(memory.search("kitten", { mode: "vectors" }), {
    code: "invalid_config",
    message: /old/,
  });
  assert.deepEqual([embed.texts, warn.mock.callCount()], [[], 1]);
  assert.match(warn.mock.calls[0].arguments[0], /another embedding model: old \(4 dimensions\)/);

  await memory.add([PETS[1]]);
  assert.deepEqual(idsOf(await memory.search("kitten")), ["dog"]);
  assert.deepEqual(await memory.unembedded(), ["cat"]);
  await memory.embedMissing();
  assert.deepEqual(idsOf(await memory.search("kitten")), ["cat", "dog"]);
});

test("a model is known by its id, its name and its dimensions, and not by its address", async (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  const store = memoryStore();
  const provider = stubProvider(vectorsFor);
  async function requestsToAdd(options, { searchesFirst = false } = {}) {
    const models = new ModelRegistry().register(hosted(provider, { id: "embed", ...options }));
    const memory = await Memory.open(store, "a", { embed: options.id ?? "embed", models });
    if (searchesFirst) assert.deepEqual(await memory.search("kitten"), []);
    const before = provider.requests.length;
    await memory.add(PETS);
    return provider.requests.length - before;
  }
  assert.equal(await requestsToAdd({}), 1);
  assert.equal(await requestsToAdd({ baseURL: "http://proxy.invalid/v1" }), 0);
  assert.equal(await requestsToAdd({ id: "other" }), 1);
  assert.equal(await requestsToAdd({ model: "large" }), 1);
  assert.equal(await requestsToAdd({ model: "large", body: { dimensions: 3 } }, { searchesFirst: true }), 1);
  assert.match(warn.mock.calls[0].arguments[0], /embed \(large\) \(2 dimensions\)/);
});

test("a fallback's vectors are kept apart and not paid for again, and embedMissing replaces them", async () => {
  const store = memoryStore();
  const [first, second] = [fakeEmbedder({ id: "first" }), fakeEmbedder({ id: "second" })];
  await (await Memory.open(store, "a", { embed: [failing({ id: "first" }), second] })).add(PETS);

  const memory = await Memory.open(store, "a", { embed: [first, second] });
  assert.equal((await memory.search("kitten"))[0].id, "cat");
  await memory.add(PETS);
  assert.deepEqual(first.texts, []);
  await memory.embedMissing();
  assert.deepEqual(second.texts, ["A cat", "A dog", "kitten"]);
  assert.deepEqual(first.texts, ["A cat", "A dog"]);
});

test("labelled text goes only to a cleared model, and is otherwise found by its words", async () => {
  const [remote, local] = [
    fakeEmbedder({ id: "remote" }),
    fakeEmbedder({ id: "local", allowScopes: ["pii"] }),
  ];
  const memory = await Memory.open(memoryStore(), "a", { embed: [remote, local] });
  await memory.add([
    PETS[0],
    { ...PETS[1], scopes: [" pii "] },
    { id: "pay", text: "Money", scopes: ["hr"] },
  ]);
  const readScopes = ["pii", "hr"];

  assert.deepEqual(idsOf(await memory.search("puppy", { readScopes, scope: "pii" })), ["dog"]);
  assert.deepEqual(idsOf(await memory.search("money", { readScopes, scope: "hr", mode: "vectors" })), [
    "pay",
  ]);
  assert.deepEqual([remote.texts, local.texts], [["A cat"], ["A dog", "puppy"]]);
});

test("a memory that is opened without a model keeps the vectors that it has", async () => {
  const store = memoryStore();
  const embed = fakeEmbedder();
  await (await Memory.open(store, "a", { embed })).add(PETS);
  await (await Memory.open(store, "a")).add(PETS.map((pet) => ({ ...pet, url: "/new" })));
  assert.equal((await (await Memory.open(store, "a", { embed })).search("puppy"))[0].id, "dog");
});

test("a document keeps the caller's own vector while its text stays the same", async () => {
  const memory = await Memory.open(memoryStore(), "a");
  await memory.add([{ id: "a", text: "# One\nA cat.\n# Two\nA dog.", vector: [1, 0] }]);
  await memory.add([{ ...(await memory.get("a")), url: "/new" }]);
  assert.equal((await memory.search("", { vector: [1, 0] }))[0].url, "/new");
  await memory.add([{ id: "a", text: "Other" }]);
  assert.deepEqual(await memory.search("", { vector: [1, 0] }), []);
});

test("vectors that are not valid are refused, and store nothing", async () => {
  const replies = [[[1], [1, 2]], [[1], [Number.NaN]], [[1], [1e60]], [[1]]];
  for (const vectors of replies) {
    const memory = await Memory.open(memoryStore(), "a", {
      embed: { id: "odd", embed: async () => vectors },
    });
    await assert.rejects(memory.add(PETS), { code: "invalid_response" });
    assert.deepEqual(await memory.list(), { documents: [] });
  }
});

test("models whose vectors could not be told apart are refused, and one without an id gets a warning", async (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  const open = (embed) => Memory.open(memoryStore(), "a", { embed });
  const unnamed = () => fakeEmbedder({ id: undefined });
  await assert.rejects(open([unnamed(), unnamed()]), { code: "invalid_config", message: /its own id/ });
  await assert.rejects(open("missing"), { name: "AgentError", message: /missing/ });
  await assert.rejects(open(hosted({}, { baseURL: "no URL" })), {
    code: "invalid_config",
    message: /^embed/,
  });
  await open(unnamed());
  assert.match(warn.mock.calls[0].arguments[0], /give the embedding adapter an id/);
});

test("a script that imports only the memory and a store can embed", async () => {
  async function program() {
    const { Memory } = await import("agentfold/memory");
    const { memoryStore } = await import("agentfold/stores");
    const memory = await Memory.open(memoryStore(), "a", { embed: { id: "one", embed: async () => [[1]] } });
    await memory.add([{ id: "a", text: "fox" }]);
    console.log((await memory.search("hen")).length);
  }
  assert.equal((await runProgram(program)).stdout.trim(), "1");
});

test("the result of embed names the model that answered, and still equals a plain array", async () => {
  const vectors = await new Agent({ model: [failing({ id: "first" }), fakeEmbedder()] }).embed(["A cat"]);
  assert.equal(vectors.model, "fake");
  assert.deepEqual(vectors, [Float32Array.of(1, 0, 0, 0.1)]);
});

for (const [version, create] of Object.entries({ v4: createOpenAI, v2: createOpenAIv2 })) {
  test(`fromEmbeddingModel takes a ${version} model, retries it, and keeps its key out of errors`, async () => {
    const apiKey = "sk-only-for-this-test-0123456789";
    const refusal = (status) => Response.json({ error: { message: `Not with ${apiKey}` } }, { status });
    const { fetch, requests } = stubProvider([refusal(503), vectorsFor, refusal(400)]);
    const provided = create({ apiKey, fetch }).textEmbeddingModel("small");
    const model = fromEmbeddingModel(provided, { providerOptions: { openai: { dimensions: 3 } } });
    const agent = new Agent({ model, retry: { initialMs: 0 } });

    const vectors = await agent.embed(["a", "bb"]);
    assert.deepEqual(vectors, [Float32Array.of(1, 1, 1), Float32Array.of(2, 1, 1)]);
    assert.deepEqual([vectors.model, requests.length], ["openai.embedding:small", 2]);
    const error = await agent.embed(["a"]).catch((error) => error);
    assert.deepEqual([error.code, error.message.includes(apiKey)], ["bad_request", false]);
    assert.throws(() => fromEmbeddingModel(create({ apiKey }).chat("gpt")), { code: "invalid_config" });
  });
}

test("fromEmbeddingModel keeps to the model's batch size, however that is given", async () => {
  for (const maxEmbeddingsPerCall of [2, Promise.resolve(2)]) {
    const sizes = [];
    async function doEmbed({ values }) {
      sizes.push(values.length);
      return { embeddings: values.map((value) => [Number(value)]) };
    }
    const model = fromEmbeddingModel({ specificationVersion: "v3", maxEmbeddingsPerCall, doEmbed });
    const vectors = await new Agent({ model }).embed(numbered(5));
    assert.deepEqual(
      [sizes, vectors.map(([value]) => value)],
      [
        [2, 2, 1],
        [0, 1, 2, 3, 4],
      ],
    );
  }
});
