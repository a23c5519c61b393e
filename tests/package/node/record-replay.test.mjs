import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { Agent } from "agentfold";
import { recordFetch, replayFetch } from "agentfold/testing";
import { collect, ofType } from "../support/events.mjs";
import { deltaEvent, errorReply, modelFor, textReply } from "../support/openai.mjs";
import { runProgram } from "../support/program.mjs";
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
  ["a provider's MCP tool", { providerTools: [{ definition: { type: "mcp", authorization: KEY } }] }],
  ["Anthropic's list of MCP servers", { body: { mcp_servers: [{ authorization_token: KEY }] } }],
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

/** What is recorded when `recordFetch` is called as another library would call it. */
async function recordCall(url, init, reply) {
  const fetch = recordFetch(async () => reply);
  await (await fetch(url, init)).text();
  return fetch.recording;
}

test("credentials in a URL are not in the recording, and a replay needs none", async () => {
  const recording = await recordCall(
    `https://ada:${KEY}@llm.example/v1#${KEY}`,
    {},
    new Response(`No ${KEY}`),
  );
  const replayed = await replayFetch(recording)("https://llm.example/v1");

  assert.equal(recording.exchanges[0].request.url, "https://llm.example/v1");
  assert.equal(await replayed.text(), "No [redacted]");
});

test("a key that is echoed with escapes is not in the recording", async () => {
  const spellings = ["ab/cd+ef=", "ab\\/cd\\u002Bef\\u003d", "ab\\\\\\/cd+ef=", "ab%2Fcd%2bef%3D"];
  const init = { headers: { "x-api-key": spellings[0] } };
  const { exchanges } = await recordCall("/v1", init, new Response(spellings.join(" ")));

  assert.deepEqual(exchanges[0].response.body.split(" "), Array(4).fill("[redacted]"));
});

test("a key that is echoed in a response's headers is not in the recording", async () => {
  const headers = { "content-type": `text/plain; key=${KEY}`, "x-echo": KEY };
  const { exchanges } = await recordCall(`/v1?key=${KEY}`, {}, new Response("No", { headers }));

  assert.deepEqual(exchanges[0].response.headers, { "content-type": "text/plain; key=[redacted]" });
});

test("a cookie, and a key that starts with another, are taken out whole", async () => {
  const headers = { cookie: 'sid="wafers" ; session=crumbs', "a-key": KEY, "b-key": `${KEY}-longer` };
  const { exchanges } = await recordCall("/v1", { headers }, new Response(`wafers crumbs ${KEY}-longer`));

  assert.equal(exchanges[0].response.body, "[redacted] [redacted] [redacted]");
});

test("a replay's error holds no key, wherever the request has it", async () => {
  const fetch = replayFetch(await recordCall("/v1?key=other", { body: '"Hi"' }, new Response("Hello")));
  for (const [url, body] of [
    [`/v2?key=${KEY}`, '"Hi"'],
    [`/v1?key=${KEY}`, `"${KEY}"`],
    ["/v1", `secret=${KEY}`],
  ]) {
    await assert.rejects(fetch(url, { body }), (error) => {
      assert.equal(error.code, "bad_request");
      assert.doesNotMatch(inspect(error), /synthetic/);
      return true;
    });
  }
});

test("a header that is no secret does not change the replayed answer", async () => {
  const options = { headers: { "x-title": "Weather" } };
  const recording = await record([textReply("Weather is fine")], "Hi", options);

  assert.equal((await ask(replayFetch(recording), "Hi", options).result).text, "Weather is fine");
});

test("a placeholder key and an idempotency key change nothing in a recording", async () => {
  const options = { apiKey: "ollama", headers: { "idempotency-key": "order-12345" } };
  const text = "For order-12345, run ollama pull";
  const recording = await record([textReply(text)], text, options);

  assert.doesNotMatch(JSON.stringify(recording), /redacted/);
});

test("a program that imports nothing but agentfold/testing can record", async () => {
  async function program() {
    const { recordFetch } = await import("agentfold/testing");
    const fetch = recordFetch(async () => new Response("No hunter2"));
    await (await fetch("/v1?key=hunter2")).text();
    console.log(fetch.recording.exchanges[0].response.body);
  }
  assert.equal((await runProgram(program)).stdout, "No [redacted]\n");
});

test("a recording in which another release masked less or more still replays", async () => {
  const url = "/v1/0123456789abcdef0123456789abcdef/chat";
  const request = { method: "POST", url, body: "Run [redacted] pull, then [redacted] list" };
  const exchanges = [{ request, response: { status: 200, headers: {}, body: "Done" } }];
  const send = (text) =>
    replayFetch({ version: 1, exchanges })(url, { method: "POST", body: JSON.stringify(text) });

  assert.equal(await (await send("Run ollama pull, then ollama list")).text(), "Done");
  await assert.rejects(send("Run ollama push, then ollama list"), { code: "bad_request" });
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

test("a replayed error has the id of the recorded request", async () => {
  const refusal = new Response("No", { status: 400, headers: { "x-request-id": "req_1" } });
  const recording = await record([refusal], "Go");
  await assert.rejects(ask(replayFetch(recording), "Go").result, { requestId: "req_1" });
});
