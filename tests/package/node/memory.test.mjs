import assert from "node:assert/strict";
import { test } from "node:test";
import { Memory } from "agentfold/memory";
import { conversations, memoryStore } from "agentfold/stores";
import { fileStore } from "agentfold/stores/file";
import { temporaryDirectory } from "../support/directory.mjs";
import { fakeEmbedder } from "../support/embedder.mjs";
import { ownStore } from "../support/endpoint.mjs";
import { idsOf, MEMORY_CHECKS } from "../support/memory-checks.mjs";
import { runProgram } from "../support/program.mjs";
import { meanNdcg, readSet, skip } from "../support/retrieval.mjs";
import { deferred } from "../support/waiting.mjs";

const newMemory = (options) => Memory.open(memoryStore(), "a", options);

for (const [behaviour, check] of Object.entries(MEMORY_CHECKS)) {
  test(`a memory in one's own store ${behaviour}`, () => {
    const store = ownStore();
    return check((name, options) => Memory.open(store, name, options));
  });

  test(`a memory in files ${behaviour}`, async (t) => {
    const directory = await temporaryDirectory(t);
    await check((name, options) => Memory.open(fileStore(directory), name, options));
  });
}

const LEAST_NDCG = { cranfield: 0.38, "xquad-en": 0.96, "xquad-de": 0.94, "xquad-zh": 0.95 };

for (const [name, least] of Object.entries(LEAST_NDCG)) {
  test(`a search by words reaches an nDCG@10 of ${least} on ${name}`, { skip }, async () => {
    const { documents, queries } = readSet(name);
    const memory = await newMemory();
    await memory.add(documents);
    const ndcg = await meanNdcg(queries, async (text) => idsOf(await memory.search(text)));
    assert.ok(ndcg >= least, `${ndcg}`);
  });
}

test("a memory in a store of one's own is not listed as a conversation", async () => {
  const store = ownStore();
  await (await Memory.open(store, "a")).add([{ id: "a", text: "fox" }]);
  assert.deepEqual(await conversations(store).list(), { conversations: [] });
});

test("a byte-order mark and other line ends give the same passages, and `get` gives the text as it was", async () => {
  const text = "# Café 😀\n\nOne\nline.\n\n猫\n--\n\n```\n# code\n```\n";
  const embed = fakeEmbedder();
  const memory = await newMemory({ embed });
  for (const variant of [text, `\ufeff${text.replaceAll("\n", "\r\n")}`, text.replaceAll("\n", "\r")]) {
    await memory.add([{ id: "a", text: variant }]);
    assert.equal((await memory.get("a")).text, variant);
    assert.equal((await memory.search("line", { mode: "words" }))[0].text, "# Café 😀\n\nOne\nline.");
  }
  assert.deepEqual(embed.texts, ["# Café 😀\n\nOne\nline.", "# Café 😀\n\n猫\n--\n\n```\n# code\n```"]);
});

test("the runtime's Unicode tables, the title and the language take part in a search", async () => {
  const memory = await newMemory({ language: "tr_TR" });
  await memory.add([{ id: "a", title: "Evlerde", text: "İSTANBUL ﾊﾟｽﾜｰﾄﾞ cafe\u0301" }]);
  for (const query of ["ev", "istanbul", "パスワード", "CAFE"]) {
    assert.deepEqual(idsOf(await memory.search(query)), ["a"], query);
  }
});

test("a long query is searched by its start and its end, and a blank one finds nothing", async () => {
  const memory = await newMemory();
  await memory.add(["start", "middle", "finish"].map((id) => ({ id, text: id })));
  const filler = " 😀x".repeat(100_000);
  assert.deepEqual(idsOf(await memory.search(`start${filler} middle${filler} finish`)), ["start", "finish"]);
  assert.deepEqual(await memory.search(" \n"), []);
});

test("nothing that a caller holds is shared with the memory", async () => {
  const memory = await newMemory();
  const document = { id: "a", text: "fox", metadata: { tags: ["x"] }, scopes: [] };
  const adding = memory.add([document]);
  document.metadata.tags.push("given");
  await adding;
  for (const given of [
    await memory.get("a"),
    ...(await memory.search("fox")),
    ...(await memory.list()).documents,
  ]) {
    given.metadata.tags.push("read");
    given.scopes.push("read");
  }
  assert.deepEqual(await memory.get("a"), { ...document, metadata: { tags: ["x"] } });
});

test("a document that is not valid is refused by its path, and nothing changes", async () => {
  const store = ownStore();
  const embed = fakeEmbedder();
  const memory = await Memory.open(store, "a", { embed });
  const cases = [
    [null, /documents\[1\] must be an object/],
    [{ id: 7 }, /documents\[1\]\.id must be a string/],
    [{ text: undefined }, /documents\[1\]\.text must be a string/],
    [{ text: "\ufeff\n" }, /documents\[1\]\.text is blank, in the document "b"/],
    [{ scope: "pii" }, /documents\[1\] has no field "scope"/],
    [{ scopes: [""] }, /scopes\[0\] must be a string that is not blank/],
    [{ metadata: [] }, /metadata must be an object/],
    [{ metadata: { size: 1n } }, /metadata\.size cannot be a bigint/],
    [{ vector: [1, Number.NaN] }, /vector must be an array of 1 to 16000 finite numbers/],
    [{ vector: [1, 2, 3] }, /the vector of "b" has 3 dimensions, and the others have 2/],
    [{ expiresAt: "tomorrow" }, /expiresAt must be a Date/],
    [{ expiresAt: new Date("never") }, /expiresAt must be a Date/],
  ];
  for (const [fault, message] of cases) {
    const documents = [{ id: "a", text: "fox", vector: [1, 2] }, fault && { id: "b", text: "hen", ...fault }];
    await assert.rejects(memory.add(documents), { code: "invalid_input", message });
  }
  assert.deepEqual([store.logs.size, embed.texts], [0, []]);
});

test("other arguments that are not valid are refused by name", async () => {
  const memory = await newMemory();
  await memory.add([{ id: "a", text: "fox", vector: [1, 2] }]);
  const refused = (code, message, promise) => assert.rejects(promise, { code, message });

  await refused("invalid_input", /documents must be an array/, memory.add({ id: "a", text: "fox" }));
  await refused("invalid_input", /query must be a string/, memory.search());
  await refused("invalid_input", /limit must be a whole number/, memory.search("a", { limit: 0 }));
  await refused("invalid_input", /where\.user must be/, memory.search("a", { where: { user: undefined } }));
  await refused("invalid_input", /mode must be/, memory.search("a", { mode: "hybrid" }));
  await refused("invalid_input", /needs `vector`/, memory.search("a", { mode: "vectors" }));
  await refused("invalid_input", /3 dimensions.*2 dimensions/, memory.search("a", { vector: [1, 2, 3] }));
  await refused("invalid_input", /ids must be an array/, memory.delete());
  await refused("invalid_config", /needs a store/, Memory.open(undefined, "a"));
  await refused("invalid_config", /name of a memory/, Memory.open(memoryStore(), undefined));
  await refused("invalid_config", /language must be a language tag/, newMemory({ language: "German" }));
  await refused("invalid_config", /no field "embedding"/, newMemory({ embedding: {} }));
});

test("calls take effect in their order, although a later one does not wait for an embedding", async () => {
  const gate = deferred();
  const slow = { id: "slow", embed: (texts) => gate.promise.then(() => texts.map(() => [1])) };
  const memory = await newMemory({ embed: slow });
  const unembedded = (id) => ({ id, text: "later", scopes: ["pii"] });
  await memory.add([unembedded("unchanged")]);

  const ids = ["deleted", "kept", "replaced", "unchanged"];
  const adding = memory.add(ids.map((id) => ({ id, text: "earlier" })));
  await memory.delete("deleted");
  await memory.add([unembedded("replaced"), unembedded("unchanged")]);
  gate.resolve();
  await adding;
  const texts = async () => (await memory.list()).documents.map(({ id, text }) => `${id}: ${text}`);
  assert.deepEqual(await texts(), ["kept: earlier", "replaced: later", "unchanged: later"]);

  await Promise.all([
    memory.add([{ id: "x", text: "x" }]),
    memory.clear(),
    memory.add([unembedded("replaced")]),
  ]);
  assert.deepEqual(await texts(), ["replaced: later"]);
});

test("after the engine has run out of memory, each memory loads again", async () => {
  async function program() {
    const { Memory } = await import("agentfold/memory");
    const { memoryStore } = await import("agentfold/stores");
    const memory = await Memory.open(memoryStore(), "a");
    await memory.add([{ id: "a", text: "fox" }]);
    const code = await memory.add([{ id: "b", text: "x".repeat(20e6) }]).catch((error) => error.code);
    console.log(code, (await memory.search("fox")).length);
  }
  const { stdout } = await runProgram(program, undefined, ["--wasm-max-mem-pages=160"]);
  assert.equal(stdout.trim(), "internal 1");
});
