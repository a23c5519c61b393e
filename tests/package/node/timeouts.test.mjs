import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext } from "agentfold";
import { testModel } from "agentfold/testing";
import { deltaEvent, modelFor } from "../support/openai.mjs";
import { startProvider, stubProvider } from "../support/provider.mjs";
import { sseResponse } from "../support/sse.mjs";
import { calling, callOnce, simpleTool } from "../support/tools.mjs";
import { aborted, deferred, never, within } from "../support/waiting.mjs";

/** Long enough for a request to reach the server on a busy machine. */
const NETWORK_MS = 1000;

const runWith = (model, timeouts) => new Agent({ model, timeouts, retry: { attempts: 1 } }).run("Go").result;
const stalledReply = () => sseResponse([deltaEvent({ content: "Hel" }), never()]);

/** A tool that never returns, and the signals of its calls. */
function hangingTool(options) {
  const signals = [];
  const execute = (_args, { signal }) => {
    signals.push(signal);
    return never();
  };
  return { hang: simpleTool("hang", execute, options), signals };
}

for (const [option, description, reply] of [
  ["firstByteMs", "sends no headers", never],
  ["firstByteMs", "sends only headers", () => sseResponse([never()])],
  ["idleMs", "stalls", stalledReply],
  ["runMs", "stalls", stalledReply],
]) {
  test(`${option} fails a run whose server ${description}, and closes the connection`, async (t) => {
    const provider = await startProvider(t, reply);
    const result = runWith(modelFor(provider), { [option]: NETWORK_MS });
    await assert.rejects(result, { code: "timeout", message: new RegExp(option) });
    await aborted(provider.requests[0].signal);
  });
}

test("a time-out cancels the body of a fetch that takes no notice of its signal", async () => {
  const cancelled = deferred();
  const provider = stubProvider([new Response(new ReadableStream({ cancel: cancelled.resolve }))]);
  await assert.rejects(runWith(modelFor(provider), { firstByteMs: 20 }), { code: "timeout" });
  assert.equal((await within(cancelled.promise, "the body to be cancelled")).name, "TimeoutError");
});

test("idleMs counts from a first chunk that comes well after the headers", async () => {
  const chunk = new TextEncoder().encode(": waiting\n\n");
  const body = new ReadableStream({ start: (stream) => void setTimeout(() => stream.enqueue(chunk), 50) });
  const result = runWith(modelFor(stubProvider([new Response(body)])), { firstByteMs: Infinity, idleMs: 20 });
  await assert.rejects(within(result, "the time-out"), { code: "timeout", message: /idleMs/ });
});

test("a short idleMs sets no timers while an adapter is awaited", async (t) => {
  const reply = new Promise((resolve) => setTimeout(resolve, 200, { content: "Hello" }));
  const timers = t.mock.method(globalThis, "setTimeout");
  await runWith({ chat: () => reply }, { idleMs: 1 });
  assert.equal(timers.mock.callCount(), 1);
});

test("runMs ends a stream whose chunks are always ready, though no timer can fire", async () => {
  const chunk = new TextEncoder().encode(": waiting\n\n");
  const body = new ReadableStream({ pull: (stream) => stream.enqueue(chunk) });
  const result = runWith(modelFor(stubProvider([new Response(body)])), { runMs: 100 });
  await assert.rejects(result, { code: "timeout", message: /runMs/ });
});

test("a time-out signals an adapter", async (t) => {
  const chat = t.mock.fn(never);
  await assert.rejects(runWith({ chat }, { firstByteMs: 20 }), { code: "timeout" });
  const [, { signal }] = chat.mock.calls[0].arguments;
  assert.equal((await aborted(signal)).name, "TimeoutError");
});

for (const [description, toolOptions, timeouts] of [
  ["toolMs", {}, { toolMs: 20 }],
  ["a tool's own timeoutMs, which overrides toolMs,", { timeoutMs: 20 }, { toolMs: 1 }],
]) {
  test(`${description} signals the tool and gives an error result, and the run goes on`, async () => {
    const { hang, signals } = hangingTool(toolOptions);
    const { content, isError, status } = await callOnce(hang, {}, { timeouts });

    assert.match(content, /timed out after 20 ms/);
    assert.deepEqual({ isError, status }, { isError: true, status: "completed" });
    assert.equal((await aborted(signals[0])).name, "TimeoutError");
  });
}

test("runMs signals a tool, and leaves its call with a result", async () => {
  const { hang, signals } = hangingTool();
  const context = new AgentContext();
  const agent = new Agent({
    model: testModel([calling("hang")]),
    tools: [hang],
    timeouts: { runMs: NETWORK_MS },
  });

  await assert.rejects(agent.run("Go", { context }).result, { code: "timeout" });
  assert.equal((await aborted(signals[0])).name, "TimeoutError");
  assert.equal(context.messages.at(-1).toolCallId, "hang");
});

test("a time-out too long for setTimeout does not fire at once", async () => {
  const slow = simpleTool("slow", () => new Promise((resolve) => setTimeout(resolve, 20, "finished")));
  const timeouts = { firstByteMs: Infinity, idleMs: Infinity, toolMs: 2 ** 31, runMs: Infinity };
  assert.equal((await callOnce(slow, {}, { timeouts })).result, "finished");
});
