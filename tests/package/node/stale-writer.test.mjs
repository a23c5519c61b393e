// A conversation that was deleted and started again takes nothing from those that hold the old one.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext, userMessage } from "agentfold";
import { memoryStore } from "agentfold/stores";
import { fileStore } from "agentfold/stores/file";
import { testModel } from "agentfold/testing";
import { temporaryDirectory } from "../support/directory.mjs";
import { approveInStaleTab, STALE_TAB_IS_REFUSED } from "../support/stale-writer.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { deferred } from "../support/waiting.mjs";

/** As a user would write it: four methods and no lock, over a database that has its own order for keys. */
function ownStore() {
  const { load, append, ...others } = memoryStore();
  const reordered = (text) => JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(text)).reverse()));
  return {
    ...others,
    lock: undefined,
    load: async (id) => (await load(id)).map(reordered),
    append(id, position, records, ...unexpected) {
      assert.deepEqual(unexpected, []);
      return append(id, position, records);
    },
  };
}

const STORES = {
  memoryStore,
  fileStore: async (t) => fileStore(await temporaryDirectory(t)),
  "a user's own store": ownStore,
  "a built-in store without its lock": () => ({ ...memoryStore(), lock: undefined }),
};

const saying = (...texts) => new Agent({ model: testModel(texts.map((text) => ({ text }))) });

for (const [name, makeStore] of Object.entries(STORES)) {
  test(`${name}: an approval in a stale tab gives context_busy, and pays nothing`, async (t) => {
    assert.deepEqual(await approveInStaleTab(await makeStore(t)), STALE_TAB_IS_REFUSED);
  });

  test(`${name}: a stale save is refused`, async (t) => {
    const store = await makeStore(t);
    const stale = await AgentContext.open(store, "a");
    await saying("Old").run("Hi", { context: stale }).result;
    await store.delete("a");
    await saying("New").run("Hi", { context: await AgentContext.open(store, "a") }).result;

    stale.add(userMessage("Late"));
    await assert.rejects(stale.save(), { code: "context_busy" });
    assert.equal((await AgentContext.open(store, "a")).messages.at(-1).content, "New");
  });
}

test("without a lock, a run whose conversation starts again under it stops at its next write", async () => {
  const store = ownStore();
  async function startWaiting(text) {
    const [asked, reply] = [deferred(), deferred()];
    function chat() {
      asked.resolve();
      return reply.promise;
    }
    const run = new Agent({ model: { chat } }).run(text, { context: await AgentContext.open(store, "a") });
    await asked.promise;
    return () => {
      reply.resolve({ content: `${text} answer` });
      return run.result;
    };
  }
  const finishOld = await startWaiting("Old");
  await store.delete("a");
  const finishNew = await startWaiting("New");

  await assert.rejects(finishOld(), { code: "context_busy" });
  await finishNew();
  assert.equal((await AgentContext.open(store, "a")).messages.at(-1).content, "New answer");
});

test("a user's own store is loaded once for a run, if it has a lock or the log is long", async (t) => {
  for (const [store, length] of [
    [memoryStore(), 1],
    [ownStore(), 100],
  ]) {
    const load = t.mock.fn(store.load);
    const context = await AgentContext.open({ ...store, load }, "a");
    for (let added = 0; added < length; added++) context.add(userMessage("Hi"));
    await context.save();
    load.mock.resetCalls();

    const model = testModel([calling("look"), calling("look"), { text: "Done" }]);
    await new Agent({ model, tools: [simpleTool("look", () => "Seen")] }).run("Go", { context }).result;
    assert.equal(load.mock.callCount(), 1);
  }
});

test("a store whose load lags behind its appends keeps working", async () => {
  const store = ownStore();
  const context = await AgentContext.open({ ...store, load: async () => [] }, "a");
  const agent = saying("One", "Two");
  await agent.run("Hi", { context }).result;
  await agent.run("Hi", { context }).result;
  assert.equal((await AgentContext.open(store, "a")).messages.length, 4);
});
