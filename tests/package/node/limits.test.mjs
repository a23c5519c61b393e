import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, ModelRegistry } from "agentfold";
import { callReply, errorReply, modelFor, textReply } from "../support/openai.mjs";
import { startProvider } from "../support/provider.mjs";
import { simpleTool } from "../support/tools.mjs";
import { deferred, never, within } from "../support/waiting.mjs";

/** Gives a function that makes agents, all of which use one registered model. */
function agentsSharing(provider, limits) {
  const models = new ModelRegistry().register(modelFor(provider, { limits }));
  return (options) => new Agent({ models, model: "mock", ...options });
}

const questionsTo = (provider) => provider.requests.map(({ body }) => body.messages[0].content);

/** A whole run on a model without limits, in which any request that was free to leave has time to arrive. */
async function passTime(t) {
  const provider = await startProvider(t, [textReply("Hello")]);
  await new Agent({ model: modelFor(provider) }).run("Hi").result;
}

test("agents of one registry share a model's slots, first come first served", async (t) => {
  const [arrival, release] = [deferred(), deferred()];
  const provider = await startProvider(t, async () => {
    arrival.resolve();
    await release.promise;
    return textReply("Hello");
  });
  const newAgent = agentsSharing(provider, { concurrency: 1 });
  const results = ["a", "b", "c", "d"].map((question) => newAgent().run(question).result);
  await arrival.promise;
  await passTime(t);
  assert.deepEqual(questionsTo(provider), ["a"]);

  release.resolve();
  await Promise.all(results);
  assert.deepEqual(questionsTo(provider), ["a", "b", "c", "d"]);
});

test("a slot is free while tools run, so a tool can use the same model", async (t) => {
  const replies = [callReply({ id: "call_1", name: "ask" }), textReply("Inner"), textReply("Outer")];
  const provider = await startProvider(t, replies);
  const newAgent = agentsSharing(provider, { concurrency: 1 });
  const ask = simpleTool("ask", async () => (await newAgent().run("Hi").result).text);
  await within(newAgent({ tools: [ask] }).run("Go").result, "the inner run to get the slot");

  assert.equal(provider.requests[2].body.messages.at(-1).content, "Inner");
});

test("an error frees the slot", async (t) => {
  const provider = await startProvider(t, [errorReply(400, "No"), textReply("Hello")]);
  const agent = agentsSharing(provider, { concurrency: 1 })();
  const [failing, waiting] = [agent.run("a"), agent.run("b")];

  await assert.rejects(failing.result, { code: "bad_request" });
  assert.equal((await within(waiting.result, "the slot")).text, "Hello");
});

test("an abort frees a slot, and a place in the queue", async (t) => {
  const arrival = deferred();
  const stall = () => {
    arrival.resolve();
    return never();
  };
  const provider = await startProvider(t, [stall, textReply("Hello")]);
  const agent = agentsSharing(provider, { concurrency: 1 })();
  const [holding, leaving, staying] = [agent.run("a"), agent.run("b"), agent.run("c")];
  await arrival.promise;
  leaving.abort();
  holding.abort();
  await within(staying.result, "the slot");

  assert.deepEqual(questionsTo(provider), ["a", "c"]);
});

test("a request beyond requestsPerMinute waits, whichever agent makes it", async (t) => {
  const provider = await startProvider(t, () => textReply("Hello"));
  const newAgent = agentsSharing(provider, { requestsPerMinute: 2 });
  await newAgent().run("a").result;
  await newAgent().run("b").result;

  await assert.rejects(newAgent({ timeouts: { runMs: 200 } }).run("c").result, { code: "timeout" });
  assert.deepEqual(questionsTo(provider), ["a", "b"]);
});
