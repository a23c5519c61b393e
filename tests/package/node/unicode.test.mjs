import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext, userMessage } from "agentfold";
import { collect } from "../support/events.mjs";
import { callEvent, DONE, deltaEvent, finishEvent, modelFor, textReply } from "../support/openai.mjs";
import { stubProvider } from "../support/provider.mjs";
import { sseResponse } from "../support/sse.mjs";
import { callOnce, simpleTool } from "../support/tools.mjs";

const [HIGH_HALF, LOW_HALF] = "🌍".split("");

test("half a surrogate pair in input becomes U+FFFD", async () => {
  const provider = stubProvider([textReply("Hi")]);
  const context = new AgentContext([userMessage(`${LOW_HALF}a`)]);
  await new Agent({ model: modelFor(provider), system: HIGH_HALF }).run(`🌍${HIGH_HALF}`, { context }).result;
  assert.deepEqual(
    provider.requests[0].body.messages.map(({ content }) => content),
    ["\ufffd", "\ufffda", "🌍\ufffd"],
  );
});

test("half a surrogate pair in a result or a throw becomes U+FFFD", async () => {
  const contentOf = async (execute) => (await callOnce(simpleTool("cut", execute))).content;
  assert.equal(await contentOf(() => `a${HIGH_HALF}`), "a\ufffd");
  assert.equal(await contentOf(() => ({ [LOW_HALF]: HIGH_HALF })), '{"\ufffd":"\ufffd"}');
  assert.equal(await contentOf(() => Promise.reject(new Error(`a${HIGH_HALF}`))), "a\ufffd");
});

test("a pair that a server splits between two deltas is joined", async () => {
  const provider = stubProvider([textReply(`a${HIGH_HALF}`, `${LOW_HALF}b`)]);
  assert.equal((await new Agent({ model: modelFor(provider) }).run("Hi").result).text, "a🌍b");
});

test("a stream split at any byte gives the same events", async () => {
  const events = [deltaEvent({ content: "世界" }), deltaEvent({ content: "🌍" }), finishEvent("stop"), DONE];
  const bytes = Buffer.from(events.join("").replaceAll("\n", "\r\n"));
  const eventsOf = async (chunks) => {
    const run = new Agent({ model: modelFor(stubProvider([sseResponse(chunks)])) }).run("Hi");
    return (await collect(run)).slice(0, -1);
  };

  const whole = await eventsOf([bytes]);
  assert.equal(whole.at(-2).content, "世界🌍");
  for (let at = 0; at <= bytes.length; at++) {
    assert.deepEqual(await eventsOf([bytes.subarray(0, at), bytes.subarray(at)]), whole, `split at ${at}`);
  }
});

test("a NUL or a byte order mark in a delta, or in a call's id or name, arrives as it is", async () => {
  const call = (id, name) => callEvent({ id, name, args: '{"a":"\\u0000"}' }, id.length);
  const texts = ["\uFEFFa\0", "\0\0\0\0\0", "[1]"];
  const deltas = [...texts.map((content) => deltaEvent({ content })), call("a\0", "b"), call("c", "\0d")];
  const provider = stubProvider([sseResponse([...deltas, finishEvent("tool_calls"), DONE])]);
  const events = await collect(new Agent({ model: modelFor(provider), maxSteps: 1 }).run("Go."));

  assert.deepEqual(events.slice(1, 6), [
    ...texts.map((content) => ({ type: "text_delta", content })),
    { type: "tool_args_delta", id: "a\0", name: "b", content: '{"a":"\\u0000"}' },
    { type: "tool_args_delta", id: "c", name: "\0d", content: '{"a":"\\u0000"}' },
  ]);
});
