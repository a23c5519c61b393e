import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentError } from "agentfold";
import { testModel } from "agentfold/testing";
import { collect, ofType } from "../support/events.mjs";
import { deltaEvent, errorReply, modelFor, textReply } from "../support/openai.mjs";
import { startProvider } from "../support/provider.mjs";
import { sseResponse } from "../support/sse.mjs";
import { within } from "../support/waiting.mjs";

const AT_ONCE = { initialMs: 0 };
const HOUR_MS = 3_600_000;

const comeBackLater = (headers) => new Response("Slow down", { status: 429, headers });

for (const [fault, code, reply] of [
  ["a rate limit", "rate_limited", () => errorReply(429, "Slow down")],
  ["an overload", "provider", () => errorReply(529, "Overloaded")],
  ["a cut stream", "network", () => sseResponse([deltaEvent({ content: "Void" })])],
  ["Groq's tool_use_failed", "provider", () => errorReply(400, "Bad call", "tool_use_failed")],
]) {
  test(`${fault} is retried, and leaves nothing in the context`, async (t) => {
    const provider = await startProvider(t, [reply, textReply("Hello")]);
    const run = new Agent({ model: modelFor(provider), retry: AT_ONCE }).run("Hi");
    const [retry] = ofType(await collect(run), "retry");
    const { context } = await run.result;

    assert.deepEqual([retry.error.code, retry.attempt, retry.model], [code, 1, "mock"]);
    assert.deepEqual(
      context.messages.map(({ content }) => content),
      ["Hi", "Hello"],
    );
  });
}

for (const [fault, code, reply] of [
  ["a bad key", "auth", () => errorReply(401, "Who are you?")],
  ["a 429 for lack of credit", "quota", () => errorReply(429, "Pay up", "insufficient_quota")],
  ["a bad request", "bad_request", () => errorReply(400, "No such field")],
  ["a delay beyond the window", "rate_limited", () => comeBackLater({ "retry-after": "3600" })],
]) {
  test(`${fault} passes to the next model without a second try`, async (t) => {
    const first = await startProvider(t, reply);
    const second = await startProvider(t, [textReply("Hello")]);
    const model = [modelFor(first, { id: "first" }), modelFor(second, { id: "second" })];
    const events = await collect(new Agent({ model }).run("Hi"));

    assert.equal(first.requests.length, 1);
    assert.equal(ofType(events, "retry")[0].error.code, code);
    assert.equal(ofType(events, "step_end")[0].model, "second");
  });
}

test("the wait doubles up to maxMs, less a quarter at most", async (t) => {
  const failures = Array(4).fill(() => errorReply(503, "Busy"));
  const provider = await startProvider(t, [...failures, textReply("Hello")]);
  const agent = new Agent({ model: modelFor(provider), retry: { attempts: 5, initialMs: 8, maxMs: 32 } });
  const retries = ofType(await collect(agent.run("Hi")), "retry");

  for (const [index, full] of [8, 16, 32, 32].entries()) {
    const { delayMs } = retries[index];
    assert.ok(delayMs >= full * 0.75 && delayMs <= full, `wait ${index + 1} was ${delayMs} ms`);
  }
});

test("the server's delay replaces the back-off", async (t) => {
  const provider = await startProvider(t, [comeBackLater({ "retry-after-ms": "7" }), textReply("Hello")]);
  const [retry] = ofType(await collect(new Agent({ model: modelFor(provider) }).run("Hi")), "retry");

  assert.equal(retry.delayMs, 7);
});

test("when every model fails, the error tells what each said", async (t) => {
  const first = await startProvider(t, () => errorReply(401, "Key revoked"));
  const second = await startProvider(t, () => errorReply(503, "Down for repairs"));
  const model = [modelFor(first, { id: "first" }), modelFor(second, { id: "second" })];

  await assert.rejects(new Agent({ model, retry: AT_ONCE }).run("Hi").result, {
    code: "provider",
    model: "second",
    message: /first.*Key revoked.*\n.*second.*Down for repairs/,
  });
  assert.equal(second.requests.length, 3);
});

test("an abort ends a wait of an hour", async (t) => {
  const provider = await startProvider(t, () => errorReply(503, "Busy"));
  const retry = { initialMs: HOUR_MS, windowMs: 2 * HOUR_MS };
  const run = new Agent({ model: modelFor(provider), retry }).run("Hi");
  const reading = collect(run, (event) => event.type === "retry" && run.abort());
  await within(reading, "the run to end");

  assert.equal((await run.result).status, "aborted");
  assert.equal(provider.requests.length, 1);
});

test("an adapter's AgentError is retried by its code, unless it says otherwise", async () => {
  async function requestsAfter(error) {
    const model = testModel([{ error }, { text: "Hi" }]);
    await new Agent({ model, retry: AT_ONCE }).run("Go").result.catch(() => {});
    return model.requests.length;
  }
  for (const code of ["rate_limited", "network", "timeout"]) {
    assert.equal(await requestsAfter(new AgentError(code, "Not now")), 2);
    assert.equal(await requestsAfter(new AgentError(code, "Never", { retryable: false })), 1);
  }
  assert.equal(await requestsAfter(new AgentError("auth", "Never")), 1);
});
