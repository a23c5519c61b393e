import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Agent, AgentContext, toolContent, userMessage } from "agentfold";
import { testModel } from "agentfold/testing";
import { calling, callOnce, simpleTool } from "../support/tools.mjs";

const HOOK_NAMES = ["beforeRun", "beforeStep", "beforeTool", "afterTool", "afterRun"];

const ping = simpleTool("ping", () => "pong");
const double = simpleTool("double", ({ n }) => n * 2, {
  parameters: { n: { type: "number", required: true } },
});

test("the five hooks are awaited in order, each with deps and scopes", async () => {
  const deps = { user: "Ada" };
  const seen = [];
  const record = (name) => async (input) => {
    await nextTurn();
    seen.push({ name, input });
  };
  const hooks = Object.fromEntries(HOOK_NAMES.map((name) => [name, record(name)]));
  const { context } = await callOnce(double, { n: 2 }, { hooks, deps });

  assert.deepEqual(
    seen.map(({ name }) => name),
    ["beforeRun", "beforeStep", "beforeTool", "afterTool", "beforeStep", "afterRun"],
  );
  for (const { input } of seen) {
    assert.equal(input.deps, deps);
    assert.deepEqual(input.scopes, []);
  }
  const [beforeRun, , beforeTool, afterTool, beforeStep, afterRun] = seen.map(({ input }) => input);
  assert.deepEqual(beforeRun.messages, [userMessage("Go.")]);
  assert.deepEqual(beforeTool.call, { id: "call_1", name: "double", args: { n: 2 } });
  assert.equal(afterTool.result, 4);
  assert.equal(beforeStep.step, 2);
  assert.equal(beforeStep.context, context);
  assert.equal(afterRun.text, "Done.");
});

test("what beforeRun gives replaces the input, which never enters the context", async () => {
  const hooks = { beforeRun: () => ({ messages: [userMessage("[redacted]")] }) };
  const { context } = await new Agent({ model: testModel([{ text: "Hi" }]), hooks }).run("4111 1111").result;
  assert.deepEqual(context.messages, [userMessage("[redacted]"), { role: "assistant", content: "Hi" }]);
});

test("beforeStep changes the model, tools, tool choice and system prompt for one step", async () => {
  const usual = testModel([{ text: "Done" }]);
  const special = testModel([calling("ping")]);
  const change = { model: special, tools: [ping], toolChoice: "required", system: "Special" };
  const hooks = { beforeStep: ({ step }) => (step === 1 ? change : undefined) };
  await new Agent({ model: usual, tools: [double], system: "Usual", hooks }).run("Go").result;

  const summary = ({ tools, toolChoice, messages }) => [tools[0].name, toolChoice, messages[0].content];
  assert.deepEqual(summary(special.requests[0]), ["ping", "required", "Special"]);
  assert.deepEqual(summary(usual.requests[0]), ["double", undefined, "Usual"]);
  assert.equal(usual.requests[0].messages.at(-1).content, "pong");
});

test("a tool that beforeStep took away is not run", async (t) => {
  const execute = t.mock.fn();
  const { isError } = await callOnce(
    simpleTool("erase", execute),
    {},
    { hooks: { beforeStep: () => ({ tools: [] }) } },
  );
  assert.equal(isError, true);
  assert.equal(execute.mock.callCount(), 0);
});

test("beforeStep can stop the run before the model is asked again", async () => {
  const hooks = { beforeStep: ({ step }) => ({ stop: step === 2 }) };
  const { status, steps } = await new Agent({
    model: testModel([calling("ping")]),
    tools: [ping],
    hooks,
  }).run("Go").result;
  assert.deepEqual({ status, steps }, { status: "completed", steps: 1 });
});

test("arguments that beforeTool changed are validated again", async () => {
  const changingTo = (args) => ({ hooks: { beforeTool: () => ({ args }) } });
  assert.equal((await callOnce(double, { n: 1 }, changingTo({ n: 5 }))).result, 10);
  assert.match((await callOnce(double, { n: 1 }, changingTo({ n: "five" }))).content, /args\.n.*number/);
});

test("beforeTool does not see arguments that are invalid", async (t) => {
  const beforeTool = t.mock.fn();
  await callOnce(double, { n: "one" }, { hooks: { beforeTool } });
  assert.equal(beforeTool.mock.callCount(), 0);
});

test("a call that beforeTool denies is not run, and the model is told why", async (t) => {
  const execute = t.mock.fn();
  const hooks = { beforeTool: () => ({ deny: "Not on a Friday." }) };
  const { content, isError } = await callOnce(simpleTool("deploy", execute), {}, { hooks });

  assert.equal(execute.mock.callCount(), 0);
  assert.equal(isError, true);
  assert.match(content, /Not on a Friday\./);
});

test("a beforeTool that returns a changed call is not silently ignored", async (t) => {
  const execute = t.mock.fn();
  const hooks = { beforeTool: ({ call }) => ({ call: { ...call, args: { dryRun: true } } }) };
  const model = testModel([calling("deploy"), { text: "Done" }]);
  const run = new Agent({ model, tools: [simpleTool("deploy", execute)], hooks }).run("Go");

  await assert.rejects(run.result, { code: "invalid_config", message: /beforeTool.*call/ });
  assert.equal(execute.mock.callCount(), 0);
});

test("what afterTool gives replaces the result, for the reader and for the model", async () => {
  const hooks = { afterTool: ({ result }) => ({ result: { wrapped: result } }) };
  const { result, content } = await callOnce(ping, {}, { hooks });
  assert.deepEqual({ result, content }, { result: { wrapped: "pong" }, content: '{"wrapped":"pong"}' });
});

test("afterTool can hand back its input, and parts stay parts", async () => {
  const parts = [{ type: "image", mediaType: "image/png", data: "AQID" }];
  const chart = simpleTool("chart", () => toolContent(parts));
  assert.deepEqual((await callOnce(chart, {}, { hooks: { afterTool: (input) => input } })).content, parts);
});

test("a run's hook leaves the agent's other hooks in place", async (t) => {
  const [beforeRun, afterRun] = [t.mock.fn(), t.mock.fn()];
  const agent = new Agent({ model: testModel([{ text: "Hi" }]), hooks: { beforeRun } });
  await agent.run("Go", { hooks: { afterRun } }).result;
  assert.deepEqual([beforeRun.mock.callCount(), afterRun.mock.callCount()], [1, 1]);
});

for (const name of HOOK_NAMES) {
  test(`a throw in ${name} fails the run with hook_failed, and the context serves the next`, async () => {
    const cause = new Error("broken");
    const context = new AgentContext();
    const model = testModel([calling("ping"), { text: "Done" }]);
    const run = new Agent({ model, tools: [ping], hooks: { [name]: () => Promise.reject(cause) } }).run(
      "Go",
      { context },
    );
    await assert.rejects(run.result, { code: "hook_failed", message: new RegExp(`${name}.*broken`), cause });

    const next = await new Agent({ model: testModel([{ text: "Fine" }]) }).run("Again", { context }).result;
    assert.equal(next.text, "Fine");
  });
}

for (const [description, beforeRun] of Object.entries({
  "redacted messages": ({ messages }) => messages.map((message) => ({ ...message, content: "[card]" })),
  "messages that it changed in place": ({ messages }) => messages.fill(userMessage("[card]")),
  "labelled messages": async ({ messages }) => messages.map((message) => ({ ...message, scopes: ["pii"] })),
  "no messages": ({ messages }) => messages.filter(({ content }) => !content.includes("4111")),
})) {
  test(`a beforeRun that returns a bare array of ${description} fails, and nothing is sent`, async () => {
    const model = testModel([{ text: "Hi" }]);
    const run = new Agent({ model, hooks: { beforeRun } }).run("4111 1111");
    await assert.rejects(run.result, { code: "hook_failed", message: /beforeRun.*\{ messages \}/ });
    assert.deepEqual(model.requests, []);
  });
}

for (const [description, hooks, advice] of [
  ["a beforeTool that returns false", { beforeTool: () => false }, /beforeTool.*\{ deny/],
  [
    "a beforeRun that promises an empty array",
    { beforeRun: () => Promise.all([]) },
    /beforeRun.*\{ messages/,
  ],
]) {
  test(`${description} stops nothing, and gets one warning`, async (t) => {
    const warn = t.mock.method(console, "warn", () => {});
    assert.equal((await callOnce(ping, {}, { hooks })).result, "pong");
    assert.equal((await callOnce(ping, {}, { hooks })).result, "pong");

    assert.equal(warn.mock.callCount(), 1);
    assert.match(warn.mock.calls[0].arguments[0], advice);
  });
}

test("what a hook that only observes happens to return is ignored", async (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  for (const observe of [
    () => 1,
    () => true,
    () => "Logged",
    () => [undefined],
    () => [{ id: 1, role: "user" }],
    ({ messages }) => messages,
    ({ messages }) => messages?.map((message) => ({ id: 1n, ...message })),
  ]) {
    const hooks = Object.fromEntries(HOOK_NAMES.map((name) => [name, observe]));
    assert.equal((await callOnce(ping, {}, { hooks })).content, "pong");
  }
  assert.equal(warn.mock.callCount(), 0);
});
