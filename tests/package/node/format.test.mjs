// format-1.json was written by the first release. It must never be changed or made again.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { Agent, AgentContext } from "agentfold";
import { memoryStore } from "agentfold/stores";
import { testModel } from "agentfold/testing";
import { polling } from "agentfold/transports";
import { stubProvider } from "../support/provider.mjs";
import { storedAgent } from "./fixtures/format-1.mjs";

const { records, json, expected } = JSON.parse(
  await readFile(new URL("fixtures/format-1.json", import.meta.url)),
);

const SOURCES = {
  toJSON: () => AgentContext.fromJSON(json),
  async store() {
    const store = memoryStore();
    await store.append("a", 0, records);
    return AgentContext.open(store, "a");
  },
};

for (const [source, open] of Object.entries(SOURCES)) {
  test(`a conversation of version 1 from ${source} opens whole`, async () => {
    const context = await open();
    const { messages, usage, scopes, pending } = context;
    const branches = context.branches().map(({ id }) => id);
    const nodes = context.nodes().map(({ id }) => id);
    assert.deepEqual({ messages, usage, scopes, pending, branches, nodes }, expected);
    assert.equal(context.unfold("c1")[0].content, "日本語 ".repeat(40));
  });

  test(`a run of version 1 from ${source} resumes in the child that paused`, async () => {
    const answering = (...texts) => ({ ...testModel(texts.map((text) => ({ text }))), allowScopes: ["pii"] });
    const sent = [];
    const model = answering("Done.");
    const agent = storedAgent(model, answering("It was sent."), (args) => sent.push(args));
    const { text } = await agent.resume(await open(), { decisions: { [expected.pending[0].id]: true } })
      .result;
    assert.equal(text, "Done.");
    assert.deepEqual(sent, [{ to: "Ada" }]);
    const last = model.requests[0].messages.slice(-2).map(({ content }) => content);
    assert.deepEqual(last, ["It was sent.", "Be brief."]);
  });
}

test("a conversation of the first release has no ending, and can be appended to", async () => {
  const store = memoryStore();
  await store.append("a", 0, records);
  const context = await AgentContext.open(store, "a");
  assert.deepEqual(
    context.nodes().filter(({ ending }) => ending),
    [],
  );
  const model = { ...testModel([{ text: "Hi", finishReason: "length" }]), allowScopes: ["pii"] };
  await new Agent({ model }).run("More", { context }).result;
  assert.deepEqual((await AgentContext.open(store, "a")).ending, {
    status: "completed",
    finishReason: "length",
  });
  assert.deepEqual((await store.load("a")).slice(0, records.length), records);
});

// Like format-1.json, this file must never be changed or made again.
test("endings, blocked input, sources, a partial reply and a wait for clearance open as they were stored", async () => {
  const stored = JSON.parse(await readFile(new URL("fixtures/format-1-run-details.json", import.meta.url)));
  const store = memoryStore();
  await store.append("a", 0, stored.records);
  for (const context of [AgentContext.fromJSON(stored.json), await AgentContext.open(store, "a")]) {
    const { messages, pending } = context;
    const nodes = context.nodes().map(({ kind, ending, block }) => ({ kind, ending, block }));
    assert.deepEqual(JSON.parse(JSON.stringify({ messages, pending, nodes })), stored.expected);
  }
});

// Like format-1.json, this file must never be changed or made again. Its replies are synthetic.
test("a provider's sources, calls and image open as they were stored, and its background reply is picked up", async () => {
  const stored = JSON.parse(
    await readFile(new URL("fixtures/format-1-provider-tools.json", import.meta.url)),
  );
  const store = memoryStore();
  await store.append("a", 0, stored.records);
  const context = await AgentContext.open(store, "a");
  assert.deepEqual(context.messages, stored.expected.messages);

  const reply = { id: "resp_2", status: "completed", output: [] };
  const { fetch, requests } = stubProvider(() => Response.json(reply));
  const model = { ...stored.model, fetch, transport: polling() };
  await new Agent({ model }).resume(context).result;
  assert.deepEqual(
    requests.map(({ method, url }) => `${method} ${url}`),
    ["GET https://provider.test/v1/responses/resp_2"],
  );
});
