import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "agentfold";
import { testModel } from "agentfold/testing";
import { collectFailure, ofType } from "../support/events.mjs";
import { deferred, within } from "../support/waiting.mjs";

test("an adapter can be an instance of a class with only chat", async () => {
  class Parrot {
    #prefix = "You said: ";
    async chat({ messages }) {
      return { content: this.#prefix + messages.at(-1).content };
    }
  }
  assert.equal((await new Agent({ model: new Parrot() }).run("Hello").result).text, "You said: Hello");
});

test("an abort stops an adapter's endless stream", async () => {
  const stopped = deferred();
  async function* chatStream(_request, { signal }) {
    try {
      for (;;) yield { type: "text_delta", content: "more" };
    } finally {
      stopped.resolve(signal.aborted);
    }
  }
  for await (const { type } of new Agent({ model: { chatStream } }).run("Go"))
    if (type === "text_delta") break;
  assert.equal(await within(stopped.promise, "the stream to stop"), true);
});

test("a malformed reply gives invalid_response, and names the field", async () => {
  const agent = new Agent({ model: { chat: async () => ({ text: "Hi" }) }, retry: { attempts: 1 } });
  await assert.rejects(agent.run("Go").result, { code: "invalid_response", message: /response\.text/ });
});

test("testModel streams a reply's text before it throws its error", async () => {
  const model = testModel([{ text: "Hel", error: "cut off" }]);
  const { events, error } = await collectFailure(new Agent({ model }).run("Go"));
  assert.equal(ofType(events, "text_delta")[0].content, "Hel");
  assert.match(error.message, /cut off/);
});

test("testModel fails a run that asks for more replies than it has", async () => {
  const model = testModel([]);
  await assert.rejects(new Agent({ model }).run("Go").result, /testModel/);
  assert.equal(model.requests.length, 1);
});

test("an adapter's retryAfterMs replaces the wait, and the last error carries it", async () => {
  const chat = () => Promise.reject({ message: "Slow down", status: 429, retryAfterMs: 7 });
  const agent = new Agent({ model: { chat }, retry: { attempts: 2 } });
  const { events, error } = await collectFailure(agent.run("Go"));
  assert.equal(ofType(events, "retry")[0].delayMs, 7);
  assert.equal(error.retryAfterMs, 7);
});

test("an adapter's chunk may be of megabytes, up to the limit of a reply", async () => {
  function answer(megabytes) {
    async function* chatStream() {
      yield { type: "text_delta", content: "x".repeat(megabytes << 20) };
    }
    return new Agent({ model: { chatStream } }).run("Go").result;
  }
  assert.equal((await answer(3)).text.length, 3 << 20);
  await assert.rejects(answer(30), { code: "limit_exceeded" });
});

test("an adapter gets the agent's settings, and a reshaped request after its server refuses one", async () => {
  const requests = [];
  async function chat(request) {
    requests.push(request);
    if (request.messages.length > 1) throw Object.assign(new Error("Roles must alternate"), { status: 400 });
    return { content: "Hello" };
  }
  const settings = { topP: 0.5, stopSequences: ["END"], seed: 7, reasoning: "xhigh" };
  const input = ["Hi", "Anyone?"].map((content) => ({ role: "user", content }));
  await new Agent({ model: { chat }, ...settings }).run(input).result;

  assert.deepEqual(requests[1], {
    messages: [{ role: "user", content: "Hi\n\nAnyone?" }],
    tools: [],
    ...settings,
  });
});

test("a file that was refused in a context's first run is not sent again in its second", async () => {
  let refusals = 0;
  async function chat({ messages }) {
    if (!JSON.stringify(messages).includes("AAAA")) return { content: "Hello" };
    refusals++;
    throw Object.assign(new Error("Could not process image"), { status: 400 });
  }
  const agent = new Agent({ model: { chat } });
  const { context } = await agent.run([{ type: "image", mediaType: "image/png", data: "AAAA" }]).result;
  await agent.run("More", { context }).result;

  assert.equal(refusals, 1);
});
