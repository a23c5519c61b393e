import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext, userMessage } from "agentfold";
import { testModel } from "agentfold/testing";
import { collect, collectFailure, ofType, typesOf } from "../support/events.mjs";
import { callReply, modelFor, textReply } from "../support/openai.mjs";
import { startProvider, stubProvider } from "../support/provider.mjs";
import { calling, simpleTool } from "../support/tools.mjs";

const ping = simpleTool("ping", () => "pong");

test("a model calls a tool over HTTP and answers, with events in the documented order", async (t) => {
  const provider = await startProvider(t, [
    callReply({ id: "call_1", name: "add", args: { a: 2, b: 3 } }),
    textReply("It is ", "5."),
  ]);
  const add = simpleTool("add", ({ a, b }) => a + b);
  const run = new Agent({ model: modelFor(provider), tools: [add] }).run("What is 2 + 3?");
  const events = await collect(run);

  assert.deepEqual(typesOf(events), [
    ...["step_start", "tool_args_delta", "message", "tool_call", "tool_result", "step_end"],
    ...["step_start", "text_delta", "text_delta", "message", "step_end", "done"],
  ]);
  assert.deepEqual(events[0], { type: "step_start", step: 1, model: "mock" });
  assert.deepEqual(events[3], { type: "tool_call", id: "call_1", name: "add", args: { a: 2, b: 3 } });
  assert.deepEqual(events[4], { type: "tool_result", id: "call_1", name: "add", result: 5, isError: false });
  assert.deepEqual(provider.requests[1].body.messages.at(-1), {
    role: "tool",
    tool_call_id: "call_1",
    content: "5",
  });

  const { context, ...result } = await run.result;
  assert.deepEqual(result, {
    status: "completed",
    text: "It is 5.",
    steps: 2,
    usage: { input: 20, output: 10, cacheRead: 0, cacheWrite: 0, reasoning: 0 },
    pending: [],
    finishReason: "stop",
  });
  assert.deepEqual(context.usage, result.usage);
  assert.equal(events.at(-1).result, await run.result);
});

test("a streamed reply is in the context when its step ends, with no further request", async () => {
  const provider = stubProvider([textReply("Hel", "lo")]);
  const context = new AgentContext();
  let atStepEnd;
  await collect(new Agent({ model: modelFor(provider) }).run("Hi", { context }), ({ type }) => {
    if (type === "step_end") atStepEnd = context.messages;
  });

  assert.deepEqual(atStepEnd, [userMessage("Hi"), { role: "assistant", content: "Hello" }]);
  assert.equal(provider.requests.length, 1);
});

test("a run finishes without a reader, and a late reader still gets every event", async () => {
  const run = new Agent({ model: testModel([{ text: "Hi" }]) }).run("Hello");
  await run.result;
  assert.deepEqual(typesOf(await collect(run)), ["step_start", "text_delta", "message", "step_end", "done"]);
});

test("a second reader gets invalid_input, and the first is not disturbed", async () => {
  const run = new Agent({ model: testModel([{ text: "Hi" }]) }).run("Hello");
  const first = collect(run);
  await assert.rejects(collect(run), { code: "invalid_input" });
  assert.equal((await first).at(-1).result.status, "completed");
});

test("a failure is the last event, what the iterator throws, and what result rejects with", async () => {
  const cause = new Error("out of order");
  const run = new Agent({ model: testModel([{ error: cause }]) }).run("Hello");
  const { events, error } = await collectFailure(run);

  assert.deepEqual(events.at(-1), { type: "error", content: error.message, error });
  assert.equal(error.cause, cause);
  await assert.rejects(run.result, (rejection) => rejection === error);
});

test("maxSteps ends a run as a status, after the last turn's tools have run", async () => {
  const model = testModel([calling("ping"), calling("ping"), { text: "Not reached" }]);
  const { status, steps, context } = await new Agent({ model, tools: [ping], maxSteps: 2 }).run("Go").result;

  assert.deepEqual({ status, steps }, { status: "max_steps", steps: 2 });
  assert.equal(model.requests.length, 2);
  assert.equal(context.messages.at(-1).content, "pong");
});

test("a run takes ten steps at most by default", async () => {
  const model = testModel(Array(11).fill(calling("ping")));
  assert.equal((await new Agent({ model, tools: [ping] }).run("Go").result).steps, 10);
});

for (const toolChoice of ["required", { name: "ping" }]) {
  test(`toolChoice ${JSON.stringify(toolChoice)} binds the first step only`, async () => {
    const model = testModel([calling("ping"), { text: "Done" }]);
    await new Agent({ model, tools: [ping], toolChoice }).run("Go").result;
    assert.deepEqual(
      model.requests.map((request) => request.toolChoice),
      [toolChoice, undefined],
    );
  });
}

test('under toolChoice "none", a call that comes anyway is not run', async (t) => {
  const execute = t.mock.fn();
  const model = testModel([calling("ping"), { text: "Done" }]);
  const run = new Agent({ model, tools: [simpleTool("ping", execute)], toolChoice: "none" }).run("Go");

  assert.equal(ofType(await collect(run), "tool_result")[0].isError, true);
  assert.equal(execute.mock.callCount(), 0);
});

test("a server that uses one call id at every step gets each call run and answered", async () => {
  const call = (text) => ({ id: "call_0", name: "echo", args: { text } });
  const provider = stubProvider([callReply(call("a")), callReply(call("b"), call("c")), textReply("Done")]);
  await new Agent({ model: modelFor(provider), tools: [simpleTool("echo", ({ text }) => text)] }).run("Go")
    .result;

  const { messages } = provider.requests[2].body;
  const ids = messages.flatMap((message) => message.tool_calls ?? []).map(({ id }) => id);
  const results = messages.filter(({ role }) => role === "tool");
  assert.equal(ids[0], "call_0");
  assert.equal(new Set(ids).size, 3);
  assert.deepEqual(
    results.map((result) => [result.tool_call_id, result.content]),
    ids.map((id, index) => [id, "abc"[index]]),
  );
});

test("the system prompt is sent first and is not kept in the context", async () => {
  const model = testModel([{ text: "Hi" }]);
  const { context } = await new Agent({ model, system: "Be brief." }).run("Hello").result;

  assert.deepEqual(model.requests[0].messages, [
    { role: "system", content: "Be brief." },
    userMessage("Hello"),
  ]);
  assert.deepEqual(context.messages[0], userMessage("Hello"));
});

test("a run's options hold for that run only", async () => {
  const model = testModel([{ text: "One" }, { text: "Two" }]);
  const agent = new Agent({ model, temperature: 0.2 });
  await agent.run("Hello", { temperature: 0 }).result;
  await agent.run("Hello").result;
  assert.deepEqual(
    model.requests.map((request) => request.temperature),
    [0, 0.2],
  );
});

test("a tool gets the caller's own deps, and its call's id", async () => {
  const deps = { database: new Map() };
  let seen;
  const spy = simpleTool("spy", (_args, toolContext) => {
    seen = toolContext;
  });
  const model = testModel([{ toolCalls: [{ id: "call_7", name: "spy", args: {} }] }, { text: "Done" }]);
  await new Agent({ model, tools: [spy] }).run("Go", { deps }).result;

  assert.equal(seen.deps, deps);
  assert.equal(seen.callId, "call_7");
  assert.equal(seen.signal.aborted, false);
});
