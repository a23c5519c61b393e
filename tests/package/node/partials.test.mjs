import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "agentfold";
import { z } from "zod";
import { collect, ofType } from "../support/events.mjs";
import { callEvent, DONE, deltaEvent, finishEvent, modelFor, textReply } from "../support/openai.mjs";
import { stubProvider } from "../support/provider.mjs";
import { sseResponse } from "../support/sse.mjs";
import { simpleTool } from "../support/tools.mjs";

const ANY_OBJECT = { type: "object" };

function start(replies, options) {
  const model = modelFor(stubProvider(replies));
  return new Agent({ model, partials: true, retry: { initialMs: 0 }, ...options }).run("Go");
}

/** Each `partial` as it stood when its event was read. */
async function snapshots(run, type) {
  const seen = [];
  for await (const event of run) if (event.type === type) seen.push(structuredClone(event.partial));
  return seen;
}

const argsEvent = (index, text) => deltaEvent({ tool_calls: [{ index, function: { arguments: text } }] });

test("a reader that starts after the run has ended still sees the value grow", async () => {
  const run = start([textReply('{"title":"Du', 'ne","tags":["a"', ',"b"]}')], { output: ANY_OBJECT });
  await run.result;

  assert.deepEqual(await snapshots(run, "text_delta"), [
    { title: "Du" },
    { title: "Dune", tags: ["a"] },
    { title: "Dune", tags: ["a", "b"] },
  ]);
});

test("every delta holds the same live object, which is not the result's output", async () => {
  const run = start([textReply('{"a":"x', 'y"}')], { output: ANY_OBJECT });
  const [first, second] = ofType(await collect(run), "text_delta");

  assert.equal(first.partial, second.partial);
  assert.notEqual(first.partial, (await run.result).output);
});

test("the output starts afresh after a cut stream", async () => {
  const cut = sseResponse([deltaEvent({ content: '{"old":"x' })]);
  const run = start([cut, textReply("```json\n", '{"new":"y"}```')], { output: ANY_OBJECT });

  assert.deepEqual(await snapshots(run, "text_delta"), [{ old: "x" }, undefined, { new: "y" }]);
});

test("the output starts afresh after a repair", async () => {
  const replies = [textReply('{"wrong":"x"}'), textReply('{"name":"Ada"}')];
  const run = start(replies, { output: z.object({ name: z.string() }) });

  assert.deepEqual(await snapshots(run, "text_delta"), [{ wrong: "x" }, { name: "Ada" }]);
});

test("arguments start afresh when a retry uses the same call id", async () => {
  const call = (args) => callEvent({ id: "call_1", name: "note", args });
  const replies = [
    sseResponse([call('{"old":"x')]),
    sseResponse([call('{"new":"y"}'), finishEvent("tool_calls"), DONE]),
  ];
  const run = start(replies, { tools: [simpleTool("note", () => "ok")], maxSteps: 1 });

  assert.deepEqual(await snapshots(run, "tool_args_delta"), [{ old: "x" }, { new: "y" }]);
});

test("parallel calls whose fragments interleave each grow their own value", async () => {
  const reply = sseResponse([
    callEvent({ id: "a", name: "note", args: '{"city":"Os' }, 0),
    callEvent({ id: "b", name: "note", args: '{"city":"Ro' }, 1),
    argsEvent(0, 'lo"}'),
    argsEvent(1, 'me"}'),
    finishEvent("tool_calls"),
    DONE,
  ]);
  const run = start([reply], { tools: [simpleTool("note", () => "ok")], maxSteps: 1 });

  const cities = (await snapshots(run, "tool_args_delta")).map(({ city }) => city);
  assert.deepEqual(cities, ["Os", "Ro", "Oslo", "Rome"]);
});

test("a list grows without the object that OpenAI needs around it", async () => {
  const run = start([textReply('{"value":["a', '","b"]}')], { output: z.array(z.string()) });

  assert.deepEqual(await snapshots(run, "text_delta"), [["a"], ["a", "b"]]);
});

test("__proto__ is a key like any other, wherever the text is split", async () => {
  const text = '{"__proto__":{"polluted":true},"inner":{"__proto__":"é\\n\\ud83c\\udf0d"},"n":[-1.5e3,null]}';
  const run = start([textReply(...text)], { output: ANY_OBJECT });
  const { partial } = ofType(await collect(run), "text_delta").at(-1);

  assert.deepEqual(partial, JSON.parse(text));
  assert.equal(partial.polluted, undefined);
});

test("deltas have no partial unless it is asked for", async () => {
  const run = start([textReply('{"a":1}')], { output: ANY_OBJECT, partials: false });

  assert.deepEqual(ofType(await collect(run), "text_delta"), [{ type: "text_delta", content: '{"a":1}' }]);
});
