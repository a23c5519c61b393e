// format-1.json was written by the first release. It must never be changed or made again.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { AgentContext } from "agentfold";
import { memoryStore } from "agentfold/stores";
import { testModel } from "agentfold/testing";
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
