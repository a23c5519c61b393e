import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "agentfold";
import { recordFetch, replayFetch } from "agentfold/testing";
import { collect, ofType } from "../support/events.mjs";
import { deltaEvent, errorReply, modelFor, textReply } from "../support/openai.mjs";
import { startProvider, stubProvider } from "../support/provider.mjs";
import { sseResponse } from "../support/sse.mjs";
import { simpleTool } from "../support/tools.mjs";
import { PROTOCOLS, REPLY_IN } from "./fixtures/protocols.mjs";

const KEY = "synthetic-key-0123";

function ask(fetch, question, modelOptions) {
  const model = modelFor({ fetch }, modelOptions);
  return new Agent({ model, tools: [simpleTool("ping", () => "pong")], retry: { initialMs: 0 } }).run(
    question,
  );
}

/** Records one run, whether or not it fails, and gives the recording as it would be read from a file. */
async function record(replies, question, modelOptions) {
  const fetch = recordFetch(stubProvider(replies).fetch);
  await Promise.allSettled([ask(fetch, question, modelOptions).result]);
  return JSON.parse(JSON.stringify(fetch.recording));
}

test("a run against a server replays without the server or the key", async (t) => {
  const { baseURL, requests } = await startProvider(t, [textReply("Hel", "lo 🌍")]);
  const fetch = recordFetch();
  await ask(fetch, "Hi", { baseURL, apiKey: KEY }).result;
  const events = await collect(ask(replayFetch(fetch.recording), "Hi", { baseURL }));

  assert.deepEqual(
    ofType(events, "text_delta").map(({ content }) => content),
    ["Hel", "lo 🌍"],
  );
  assert.equal(requests.length, 1);
});

for (const protocol of PROTOCOLS) {
  test(`a provider that gives no call ids replays over ${protocol}`, async () => {
    const replies = [{ call: { name: "ping", args: {} } }, { text: "Done" }].map(REPLY_IN[protocol]);
    const recording = await record(replies, "Go", { protocol });
    const { text, steps } = await ask(replayFetch(recording), "Go", { protocol }).result;

    assert.deepEqual({ text, steps }, { text: "Done", steps: 2 });
  });
}

for (const [place, modelOptions, key = KEY] of [
  ["a bearer token", { apiKey: KEY }],
  ["Anthropic's header", { protocol: "anthropic", apiKey: KEY }],
  ["Gemini's header, from a function", { protocol: "gemini", apiKey: async () => KEY }],
  ["a header of the caller's", { headers: { "x-gateway-key": KEY } }],
  ["the URL's query", { baseURL: `https://llm.example/v1?key=${KEY}` }],
  ["the URL's query, without a name", { baseURL: `https://llm.example/v1?${KEY}` }],
  ["the URL's query, with a plus sign", { baseURL: "https://llm.example/v1?key=abc+def/g" }, "abc+def/g"],
  ["the URL's password", { baseURL: `https://user:${KEY}@llm.example/v1` }],
]) {
  test(`a key in ${place} is not in the recording, even when echoed`, async () => {
    const text = JSON.stringify(await record([errorReply(401, `Refused: ${key}`)], "Hi", modelOptions));

    assert.match(text, /Refused/);
    assert.ok(!text.includes(key), text);
  });
}

test("a key that is echoed across two chunks is not in the recording", async () => {
  const event = deltaEvent({ content: KEY });
  const middle = event.indexOf(KEY) + 5;
  const reply = sseResponse([event.slice(0, middle), event.slice(middle)]);
  const { exchanges } = await record([reply], "Hi", { apiKey: KEY });

  assert.equal(exchanges[0].response.body, deltaEvent({ content: "[redacted]" }));
});

test("a header that is no secret does not change the replayed answer", async () => {
  const options = { headers: { "x-title": "Weather" } };
  const recording = await record([textReply("Weather is fine")], "Hi", options);

  assert.equal((await ask(replayFetch(recording), "Hi", options).result).text, "Weather is fine");
});

test("a request that differs says where, and is not retried", async () => {
  const run = ask(replayFetch(await record([textReply("Rain")], "Weather in Oslo?")), "Weather in Rome?");

  await assert.rejects(run.result, {
    code: "bad_request",
    retryable: false,
    message: /request\.body\.messages\[0\]\.content was "Weather in Oslo\?", and is now "Weather in Rome\?"/,
  });
});

test("each exchange serves once", async () => {
  const fetch = replayFetch(await record([textReply("Hello")], "Hi"));
  await ask(fetch, "Hi").result;

  await assert.rejects(ask(fetch, "Hi").result, { message: /all 1 of its exchanges are used/ });
});

test("failures replay too, with the retries that they caused", async () => {
  const unreachable = () => Promise.reject(new TypeError("fetch failed"));
  const recording = await record([unreachable, errorReply(429, "Slow down"), textReply("Hello")], "Hi");
  const events = await collect(ask(replayFetch(recording), "Hi"));

  assert.deepEqual(
    ofType(events, "retry").map(({ error }) => error.code),
    ["network", "rate_limited"],
  );
});
