// The binding is workerd's own. The service behind it is a server on loopback, with synthetic replies in the shapes
// of @cloudflare/workers-types.

import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "../support/server.mjs";
import { sseEvent, sseResponse } from "../support/sse.mjs";
import { aborted, never } from "../support/waiting.mjs";
import { startWorker } from "../support/workerd.mjs";

const FIXTURE = new URL("fixtures/workers-ai.mjs", import.meta.url);
const USAGE = { prompt_tokens: 10, completion_tokens: 2, total_tokens: 12 };
const ARGS = { a: 40, b: 2 };
const CALL = { id: "call_1", type: "function", function: { name: "add", arguments: JSON.stringify(ARGS) } };

const streamOf = (...chunks) =>
  sseResponse([...chunks, { response: "", usage: USAGE }, "[DONE]"].map((it) => sseEvent(it)));
const deltaOf = (delta) => ({ choices: [{ index: 0, delta }] });
const wholeOf = (reply) => Response.json({ ...reply, usage: USAGE });

/** A call of `add`, and then the answer "It is 42". */
const SHAPES = {
  "an older model's stream": () => [
    streamOf({ response: null, tool_calls: [{ name: "add", arguments: ARGS }] }),
    streamOf({ response: "It is ", tool_calls: [], p: "abc" }, { response: 42 }),
  ],
  "an older model's stream with a call in pieces": () => [
    streamOf(
      { tool_calls: [{ ...CALL, index: 0, function: { name: "add" } }] },
      { tool_calls: [{ index: 0, function: { arguments: '{"a":40,' } }] },
      { tool_calls: [{ index: 0, function: { arguments: '"b":2}' } }] },
      { tool_calls: [{ id: null, type: null, function: { name: null } }] },
    ),
    streamOf({ response: "It is 42" }),
  ],
  "an older model's whole reply": () => [
    wholeOf({ response: null, tool_calls: [{ name: "add", arguments: ARGS }] }),
    wholeOf({ response: "It is 42" }),
  ],
  "a stream in OpenAI's form": () => [
    streamOf(deltaOf({ tool_calls: [{ index: 0, ...CALL }] })),
    streamOf({ ...deltaOf({ content: "It is 42" }), response: "It is 42" }),
  ],
  "a whole reply in OpenAI's form": () => [
    wholeOf({ choices: [{ message: { content: null, tool_calls: [CALL] } }] }),
    wholeOf({ choices: [{ message: { content: "It is 42" } }] }),
  ],
};

const ERRORS = [
  [429, 3040, "Capacity temporarily exceeded, please try again.", "rate_limited", true],
  [429, 3036, "You have used up your daily free allocation.", "quota", false],
  [413, 5021, "The tokens exceeded this model context window limit.", "context_overflow", false],
  [400, 5007, "No such model.", "bad_request", false],
  [400, 8001, "Invalid input.", "bad_request", false],
  [500, 3043, "Internal server error.", "provider", true],
];

test("Workers AI, through workerd's binding", async (t) => {
  let replies;
  let calls;
  const ai = await serve(t, async (request) => {
    const { headers, signal } = request;
    calls.push({ ...(await request.json()), headers: Object.fromEntries(headers), signal });
    const reply = replies.shift();
    reply.headers.set("cf-ai-req-id", "req_ai");
    return reply;
  });
  const { origin } = await startWorker(t, FIXTURE, { ai });

  async function ask(given, asked = {}) {
    [replies, calls] = [given, []];
    return (await fetch(origin, { method: "POST", body: JSON.stringify(asked) })).json();
  }

  for (const [shape, makeReplies] of Object.entries(SHAPES)) {
    await t.test(`${shape} gives a call, an answer and usage`, async () => {
      const { text, usage, requestId } = await ask(makeReplies());

      assert.deepEqual([text, usage.input, requestId], ["It is 42", 20, "req_ai"]);
      const { messages, tools, ...settings } = calls[1].inputs;
      assert.deepEqual(
        messages.map(({ content }) => content),
        ["Go", "", "42"],
      );
      assert.equal(tools[0].function.name, "add");
      assert.deepEqual(settings, { stream: true });
      assert.equal(calls[1].headers["cf-consn-model-id"], "@cf/test/model");
    });
  }

  await t.test("structured output is asked for with a bare schema, and comes as an object", async () => {
    const schema = { type: "object", properties: { sum: { type: "number" } }, required: ["sum"] };
    const { output } = await ask([wholeOf({ response: { sum: 42 } })], { options: { output: schema } });

    assert.deepEqual(output, { sum: 42 });
    const { stream, response_format: format } = calls[0].inputs;
    assert.deepEqual(
      [stream, format.type, format.json_schema.properties],
      [false, "json_schema", schema.properties],
    );
  });

  await t.test("the gateway, headers, body, price and scopes apply", async () => {
    const gateway = { id: "main", skipCache: true };
    const headers = { "x-session-affinity": "chat-1" };
    const model = {
      gateway,
      headers,
      body: { top_k: 5 },
      price: { input: 1e6, output: 0 },
      allowScopes: ["pii"],
    };
    const options = { scope: "pii" };
    const { usage } = await ask([streamOf({ response: "Hi" })], { model, options });

    const [call] = calls;
    assert.deepEqual([call.options, call.inputs.top_k, usage.cost], [{ gateway }, 5, 10]);
    assert.deepEqual([call.headers["x-session-affinity"], call.headers.authorization], ["chat-1", undefined]);
    assert.equal((await ask([], { options })).code, "scope_violation");
  });

  await t.test("errors have their codes", async () => {
    for (const [status, internalCode, description, code, retryable] of ERRORS) {
      const error = await ask([Response.json({ name: "AiError", internalCode, description }, { status })]);
      assert.deepEqual([error.code, error.status, error.retryable], [code, status, retryable]);
      assert.ok(error.message.includes(`${internalCode}: ${description}`));
    }
  });

  await t.test("a stream that is cut off, and a reply that is no text, are failures", async () => {
    assert.equal((await ask([sseResponse([sseEvent({ response: "Hel" })])])).code, "network");
    assert.equal((await ask([Response.json({ image: "AAAA" })])).code, "invalid_response");
  });

  await t.test("an abort ends the call", async () => {
    const stalled = sseResponse([sseEvent({ response: "Hel" }), never()]);
    const { status, deltas } = await ask([stalled], { abortsOnText: true });

    assert.deepEqual([status, deltas], ["aborted", ["Hel"]]);
    await aborted(calls[0].signal);
  });

  await t.test("texts are embedded", async () => {
    const data = [
      [1, 0],
      [0, 1],
    ];
    assert.deepEqual(await ask([Response.json({ shape: [2, 2], data })], { texts: ["a", "b"] }), data);
    assert.deepEqual(calls[0].inputs, { text: ["a", "b"] });
  });

  await t.test("a warm-up runs no model", async () => {
    const [{ ok }] = await ask([], { warmsUp: true });
    assert.deepEqual([ok, calls], [true, []]);
  });
});
