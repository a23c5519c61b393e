// Whatever is written can be read back.
//
// format-1-refused.json holds conversations that the first release wrote and then refused to open. It must never be
// changed or made again.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { Agent, AgentContext, assistantMessage, toolContent, toolMessage, userMessage } from "agentfold";
import { memoryStore } from "agentfold/stores";
import { testModel } from "agentfold/testing";
import { loop, parallel } from "agentfold/workflow";
import { modelFor } from "../support/openai.mjs";
import { stubProvider } from "../support/provider.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { errandAgent, forkAtPause } from "./fixtures/forked-pause.mjs";
import { PROTOCOLS, REPLY_IN } from "./fixtures/protocols.mjs";

const REFUSED = JSON.parse(await readFile(new URL("fixtures/format-1-refused.json", import.meta.url)));
const IMAGE = { type: "image", mediaType: "image/png" };
const EMPTY_SOURCES = [{ url: "data:image/png;base64," }, { data: "====" }, { data: new Uint8Array() }];

/** Lets `write` fill a stored context, and checks that both of its saved forms give the same tree. */
async function assertReopens(write) {
  const store = memoryStore();
  const context = await AgentContext.open(store, "a");
  await write(context);
  await context.save();
  for (const copy of [await AgentContext.open(store, "a"), AgentContext.fromJSON(context.toJSON())]) {
    assert.deepEqual(copy.toJSON(), context.toJSON());
  }
  return context;
}

test("an empty file reopens, from an upload or from a tool", async () => {
  for (const source of EMPTY_SOURCES) {
    const parts = [{ ...IMAGE, ...source }];
    const tools = [simpleTool("chart", () => toolContent(parts))];
    const agent = new Agent({ model: testModel([calling("chart"), { text: "Blank" }]), tools });
    const { messages } = await assertReopens((context) => agent.run(parts, { context }).result);

    assert.deepEqual([messages[0].content, messages[2].content], Array(2).fill([{ ...IMAGE, data: "" }]));
    assert.deepEqual(new AgentContext(messages).messages, messages);
  }
});

test("a model is told of an empty file in words, since providers refuse one", async () => {
  for (const protocol of PROTOCOLS) {
    const provider = stubProvider([REPLY_IN[protocol]({ text: "Fine" })]);
    const context = AgentContext.fromJSON(REFUSED.emptyFiles.json);
    await new Agent({ model: modelFor(provider, { protocol }) }).run("Again", { context }).result;

    const body = JSON.stringify(provider.requests[0].body);
    assert.equal(body.match(/file\.png is empty/g).length, 2, protocol);
    assert.doesNotMatch(body, /image\/png/);
  }
});

test("a merge into a sub-agent that has paused again closes its call, and reopens", async () => {
  const context = await assertReopens(async (context) => context.merge(await forkAtPause(context)));
  const contents = context.unfold("errand").map(({ content }) => content);

  assert.deepEqual(contents.slice(-2), ["This call was not run.", "Paid once."]);
  assert.equal(context.messages.at(-1).content, "It is paid.");
  assert.deepEqual(context.pending, []);
});

test("a merge closes the calls that a sub-agent left open over there, so that they cannot run here", async () => {
  const abandoned = new AgentContext();
  await forkAtPause(abandoned);
  abandoned.add(userMessage("Never mind."));
  const context = await assertReopens((context) => context.merge(abandoned));
  const { toolCallId, content } = context.unfold("errand").at(-1);
  assert.deepEqual([toolCallId, content], ["second", "This call was not run."]);
});

test("native data at the deepest level that a message takes reopens", async () => {
  const native = JSON.parse(`${"[".repeat(127)}${"]".repeat(127)}`);
  await assertReopens((context) => context.add({ ...assistantMessage("Hi"), native }));
});

test("a workflow's output reopens, though `parallel` has nested it deeper than any step could", async () => {
  const nesting = loop(parallel({ inner: (input) => input }), { until: () => false, maxRounds: 129 });
  await assertReopens((context) => nesting.run(0, { context }).result);
});

test("a result whose call is not found after all is refused, and nothing of its input is kept", async () => {
  const call = { id: "taken", name: "look", args: {} };
  const earlier = [assistantMessage("", [call]), toolMessage("taken", "Seen")];
  const input = [assistantMessage("", [{ ...call, givenId: "other" }]), toolMessage("other", "Seen")];
  const { messages } = await assertReopens(async (context) => {
    for (const message of earlier) context.add(message);
    const run = new Agent({ model: testModel([{ text: "Hi" }]) }).run(input, { context });
    await assert.rejects(run.result, { code: "invalid_input", message: /"other" matches no call/ });
  });
  assert.deepEqual(messages, earlier);
});

for (const [name, { records, json, messages }] of Object.entries(REFUSED)) {
  test(`the first release's ${name} opens whole, and can be appended to`, async () => {
    assert.deepEqual(AgentContext.fromJSON(json).toJSON(), json);
    const store = memoryStore();
    await store.append("a", 0, records);
    const context = await AgentContext.open(store, "a");
    assert.deepEqual([context.messages, context.pending], [messages, []]);

    await new Agent({ model: testModel([{ text: "Fine" }]) }).run("More", { context }).result;
    const added = [userMessage("More"), assistantMessage("Fine")];
    assert.deepEqual((await AgentContext.open(store, "a")).messages, [...messages, ...added]);
  });
}

test("a call that the first release's merge left without a result has one, and never runs", async () => {
  const context = AgentContext.fromJSON(REFUSED.mergedChild.json);
  const [call, result] = context.unfold("errand").slice(-3);
  assert.deepEqual([call.toolCalls[0].id, result.toolCallId, result.isError], ["second", "second", true]);

  context.restore(context.nodes().findLast(({ child }) => child).id);
  const agent = errandAgent(testModel([{ text: "Done" }]), testModel([]), assert.fail);
  assert.equal((await agent.resume(context).result).text, "Done");
  assert.equal(context.messages.at(-2).content, "Paid once.");
});
