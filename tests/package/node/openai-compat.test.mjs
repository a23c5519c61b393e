import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { Agent, AgentContext, userMessage } from "agentfold";
import { collect, ofType } from "../support/events.mjs";
import {
  callEvent,
  DONE,
  deltaEvent,
  errorReply,
  finishEvent,
  modelFor,
  textReply,
} from "../support/openai.mjs";
import { startProvider, stubProvider } from "../support/provider.mjs";
import { sseResponse } from "../support/sse.mjs";
import { simpleTool } from "../support/tools.mjs";
import { deferred } from "../support/waiting.mjs";

const agentFor = (provider, modelOptions) =>
  new Agent({ model: modelFor(provider, modelOptions), retry: { attempts: 1 } });

test("a request holds the key, the headers, the vendor's options and no text but the caller's", async (t) => {
  const provider = await startProvider(t, [textReply("Hi")]);
  const options = { apiKey: async () => "fresh-key", headers: { "X-Team": "blue" }, body: { seed: 7 } };
  await agentFor(provider, options).run("Hello").result;

  const [{ url, method, headers, body }] = provider.requests;
  assert.equal(`${method} ${url}`, `POST ${provider.baseURL}/chat/completions`);
  assert.equal(headers.authorization, "Bearer fresh-key");
  assert.equal(headers["x-team"], "blue");
  assert.deepEqual(body, {
    model: "mock",
    messages: [{ role: "user", content: "Hello" }],
    stream: true,
    stream_options: { include_usage: true },
    seed: 7,
  });
});

test("the default address is the vendor's, and no key is taken from the environment", async (t) => {
  process.env.OPENAI_API_KEY = "from-the-environment";
  t.after(() => delete process.env.OPENAI_API_KEY);
  const provider = stubProvider([textReply("Hi")]);
  await agentFor(provider).run("Hello").result;

  assert.equal(provider.requests[0].url, "https://api.openai.com/v1/chat/completions");
  assert.equal(provider.requests[0].headers.authorization, undefined);
});

test("the global fetch is looked up when it is called", async (t) => {
  const server = await startProvider(t, [textReply("from the server")]);
  const agent = agentFor(server);
  t.mock.method(globalThis, "fetch", stubProvider([textReply("from the stub")]).fetch);
  assert.equal((await agent.run("Hello").result).text, "from the stub");
});

test("an image and a file are sent as data URLs", async () => {
  const provider = stubProvider([textReply("Hi")]);
  await agentFor(provider).run([
    { type: "image", mediaType: "image/png", data: Uint8Array.of(1, 2, 3) },
    { type: "file", mediaType: "application/pdf", data: "AQID", name: "a.pdf" },
  ]).result;

  assert.deepEqual(provider.requests[0].body.messages[0].content, [
    { type: "image_url", image_url: { url: "data:image/png;base64,AQID" } },
    { type: "file", file: { filename: "a.pdf", file_data: "data:application/pdf;base64,AQID" } },
  ]);
});

test("a history of megabytes arrives whole and in order", async (t) => {
  const provider = await startProvider(t, [textReply("Hi")]);
  const messages = [10, 70_000, 30_000, 30_000, 30_000, 3_000_000, 10].map((length, index) =>
    userMessage(`${index}世`.repeat(length)),
  );
  await agentFor(provider).run(messages).result;
  assert.deepEqual(provider.requests[0].body.messages, messages);
});

test("reasoning streams apart from the text, and usage counts it", async () => {
  const usage = {
    prompt_tokens: 9,
    completion_tokens: 6,
    completion_tokens_details: { reasoning_tokens: 4 },
  };
  const deltas = [deltaEvent({ reasoning_content: "Hm" }), deltaEvent({ content: "Hi" })];
  const run = agentFor(stubProvider([sseResponse([...deltas, finishEvent("stop", usage), DONE])])).run(
    "Hello",
  );

  assert.deepEqual(ofType(await collect(run), "reasoning_delta"), [
    { type: "reasoning_delta", content: "Hm" },
  ]);
  const result = await run.result;
  assert.equal(result.text, "Hi");
  assert.deepEqual(result.usage, { input: 9, output: 6, cacheRead: 0, cacheWrite: 0, reasoning: 4 });
});

for (const stream of [true, false]) {
  test(`a whole JSON reply is understood with stream: ${stream}`, async () => {
    const choice = { index: 0, message: { role: "assistant", content: "Hi" }, finish_reason: "stop" };
    const provider = stubProvider([Response.json({ choices: [choice] })]);
    assert.equal((await agentFor(provider, { stream }).run("Hello").result).text, "Hi");
    assert.equal(Boolean(provider.requests[0].body.stream), stream);
  });
}

test("a stream that just stops is a failure: nothing is kept, and no call is run", async (t) => {
  const execute = t.mock.fn();
  const context = new AgentContext();
  const reply = sseResponse([deltaEvent({ content: "Erasing" }), callEvent({ id: "call_1", name: "erase" })]);
  const run = agentFor(await startProvider(t, [reply])).run("Go", {
    context,
    tools: [simpleTool("erase", execute)],
  });

  await assert.rejects(run.result, { name: "AgentError", retryable: true });
  assert.deepEqual(context.messages, [userMessage("Go")]);
  assert.equal(execute.mock.callCount(), 0);
});

test("a connection that breaks in mid-stream gives a network error", async (t) => {
  const broken = deferred();
  const provider = await startProvider(t, [sseResponse([deltaEvent({ content: "Hel" }), broken.promise])]);
  const reading = collect(agentFor(provider).run("Go"), ({ type }) => {
    if (type === "text_delta") broken.reject(new Error("The server died"));
  });
  await assert.rejects(reading, { code: "network", retryable: true, model: "mock" });
});

for (const [status, vendorCode, code, retryable] of [
  [400, undefined, "bad_request", false],
  [400, "context_length_exceeded", "context_overflow", false],
  [401, undefined, "auth", false],
  [429, undefined, "rate_limited", true],
  [429, "insufficient_quota", "quota", false],
  [503, undefined, "provider", true],
]) {
  test(`a provider's HTTP ${status} can give ${code}, with its words`, async () => {
    const { result } = agentFor(stubProvider([errorReply(status, "Sorry, no", vendorCode)])).run("Go");
    await assert.rejects(result, { code, status, retryable, model: "mock", message: /Sorry, no/ });
  });
}

test("a key that a provider or a fetch repeats is in no part of the error", async () => {
  const apiKey = "sk-SECRET";
  const echoing = () => errorReply(401, `Incorrect key: ${apiKey}`);
  const throwing = () => Promise.reject(new Error(`Could not send ${apiKey}`));
  for (const reply of [echoing, throwing]) {
    const error = await agentFor(stubProvider(reply), { apiKey })
      .run("Go")
      .result.catch((thrown) => thrown);
    assert.match(error.message, /redacted/);
    assert.doesNotMatch(inspect(error, { depth: null }), /SECRET/);
  }
});
