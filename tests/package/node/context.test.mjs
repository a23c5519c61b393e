import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext, assistantMessage, systemMessage, toolMessage, userMessage } from "agentfold";
import { testModel } from "agentfold/testing";
import { collect, ofType } from "../support/events.mjs";
import { contentsOf } from "../support/runs.mjs";
import { simpleTool } from "../support/tools.mjs";

const conversation = () => [
  systemMessage("Be brief."),
  userMessage([{ type: "text", text: "Weather?" }]),
  assistantMessage("", [{ id: "call_1", name: "weather", args: { place: { city: "Oslo" } } }]),
  toolMessage("call_1", "Rain"),
];

function vandalize(messages) {
  messages[1].content[0].text = "changed";
  messages[2].toolCalls[0].args.place.city = "changed";
  messages.pop();
}

test("the four helpers make messages that a context gives back unchanged", () => {
  assert.deepEqual(new AgentContext(conversation()).messages, [
    { role: "system", content: "Be brief." },
    { role: "user", content: [{ type: "text", text: "Weather?" }] },
    {
      role: "assistant",
      content: "",
      toolCalls: [{ id: "call_1", name: "weather", args: { place: { city: "Oslo" } } }],
    },
    { role: "tool", toolCallId: "call_1", content: "Rain" },
  ]);
});

test("changing what was passed in changes nothing inside, at any depth", () => {
  const messages = conversation();
  const constructed = new AgentContext(messages);
  const added = new AgentContext();
  for (const message of messages) added.add(message);
  vandalize(messages);

  assert.deepEqual(constructed.messages, conversation());
  assert.deepEqual(added.messages, conversation());
});

test("changing what was read out changes nothing inside, at any depth", () => {
  const context = new AgentContext(conversation());
  const snapshot = context.snapshot();
  vandalize(context.messages);
  vandalize(snapshot.messages);
  context.usage.input = 99;

  assert.deepEqual(context.messages, conversation());
  assert.deepEqual(snapshot.messages, conversation());
  assert.equal(context.usage.input, 0);
});

test("an image's bytes are copied when they are added", () => {
  const data = Buffer.from([1, 2, 3]);
  const context = new AgentContext([userMessage([{ type: "image", mediaType: "image/png", data }])]);
  data.fill(0);
  assert.equal(context.messages[0].content[0].data, "AQID");
});

test("no tool, reader or adapter can change the history through what it is handed", async () => {
  const call = () => ({ id: "call_1", name: "meddle", args: { list: [1] } });
  const model = testModel([{ toolCalls: [call()] }, { text: "Done" }]);
  const result = { value: "kept" };
  const meddle = simpleTool("meddle", (args) => {
    args.list.push("from the tool");
    return result;
  });
  const run = new Agent({ model, tools: [meddle] }).run("Go");
  const events = await collect(run);
  ofType(events, "message")[0].message.toolCalls[0].args.list.push("from the reader");
  model.requests[1].messages[1].toolCalls[0].args.list.push("from the adapter");
  result.value = "changed";

  const { messages } = (await run.result).context;
  assert.deepEqual(messages[1].toolCalls, [call()]);
  assert.equal(messages[2].content, '{"value":"kept"}');
});

test("a snapshot stays as it was through additions, restores and disposal", () => {
  const context = new AgentContext([userMessage("one")]);
  const first = context.snapshot();
  context.add(userMessage("two"));
  const second = context.snapshot();
  context.restore(first);
  context.add(userMessage("three"));
  context[Symbol.dispose]();

  assert.deepEqual(contentsOf(first), ["one"]);
  assert.deepEqual(contentsOf(second), ["one", "two"]);
  assert.throws(() => Object.assign(first, { id: second.id }), TypeError);
});

test("restore takes a snapshot or its id, and keeps the branch that it leaves", () => {
  const context = new AgentContext();
  const empty = context.snapshot();
  context.add(userMessage("left"));
  const left = context.snapshot();

  context.restore(empty);
  context.add(userMessage("right"));
  assert.deepEqual(contentsOf(context), ["right"]);
  context.restore(left.id);
  assert.deepEqual(contentsOf(context), ["left"]);
});

test("restore refuses what is no point of this context's history", () => {
  const context = new AgentContext([userMessage("mine")]);
  const foreign = new AgentContext([userMessage("theirs")]).snapshot();
  for (const target of [foreign, "no such id", undefined, 7]) {
    assert.throws(() => context.restore(target), { code: "invalid_input" });
  }
  assert.deepEqual(contentsOf(context), ["mine"]);
});

test("usage is summed over the branch, and a result's over its own run", async () => {
  const agent = new Agent({
    model: testModel(Array(2).fill({ text: "Hi", usage: { input: 7, output: 2 } })),
  });
  const { context } = await agent.run("one").result;
  const afterOne = context.snapshot();
  const { usage } = await agent.run("two", { context }).result;

  assert.equal(usage.input, 7);
  assert.deepEqual(context.usage, { input: 14, output: 4, cacheRead: 0, cacheWrite: 0, reasoning: 0 });
  context.restore(afterOne);
  assert.equal(context.usage.input, 7);
});

test("during a run, reading works, and a write or a second run fails with context_busy", async () => {
  const agent = new Agent({ model: testModel([{ text: "Hi" }]) });
  const context = new AgentContext();
  const before = context.snapshot();
  const run = agent.run("Hello", { context });

  assert.deepEqual(contentsOf(context.snapshot()), ["Hello"]);
  assert.throws(() => context.add(userMessage("more")), { code: "context_busy" });
  assert.throws(() => context.restore(before), { code: "context_busy" });
  await assert.rejects(agent.run("Again", { context }).result, { code: "context_busy" });
  await run.result;
  assert.deepEqual(contentsOf(context), ["Hello", "Hi"]);
});

test("new input closes a call that still waits for its result", () => {
  const context = new AgentContext(conversation().slice(0, 3));
  context.add(userMessage("Never mind"));
  const { toolCallId, isError } = context.messages[3];
  assert.deepEqual({ toolCallId, isError }, { toolCallId: "call_1", isError: true });
});

test("a malformed message gives invalid_input, names the field, and adds nothing", () => {
  const context = new AgentContext();
  for (const [message, field] of [
    [{ role: "robot", content: "Hi" }, /role/],
    [{ role: "user", content: 7 }, /content/],
    [{ role: "user", content: "Hi", contnet: "typo" }, /contnet/],
    [userMessage([{ type: "image", data: "AQID" }]), /mediaType/],
    [toolMessage("no_such_call", "Rain"), /toolCallId/],
  ]) {
    assert.throws(() => context.add(message), { code: "invalid_input", message: field });
  }
  assert.deepEqual(context.messages, []);
});

test("a disposed context says so, can be disposed again, and harms no other", async () => {
  const other = new AgentContext([userMessage("kept")]);
  const context = new AgentContext([userMessage("gone")]);
  context[Symbol.dispose]();
  context[Symbol.dispose]();

  assert.throws(() => context.messages, { code: "invalid_input", message: /disposed/ });
  await assert.rejects(new Agent({ model: testModel([]) }).run("Hi", { context }).result, /disposed/);
  assert.deepEqual(contentsOf(other), ["kept"]);
});
