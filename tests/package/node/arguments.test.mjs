import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "agentfold";
import { z } from "zod";
import { collect, ofType } from "../support/events.mjs";
import { callEvent, callReply, DONE, finishEvent, modelFor, textReply } from "../support/openai.mjs";
import { stubProvider } from "../support/provider.mjs";
import { sseResponse } from "../support/sse.mjs";
import { simpleTool } from "../support/tools.mjs";

const call = (args) => ({ id: "call_1", name: "probe", args });

/** Plays `reply` to an agent with the tool `probe`, and tells what the tool and the model got. */
async function probe(reply, toolOptions) {
  const received = [];
  const provider = stubProvider([reply, textReply("Done")]);
  const tools = [simpleTool("probe", (args) => received.push(args), toolOptions)];
  const run = new Agent({ model: modelFor(provider), tools }).run("Go");
  const [{ isError }] = ofType(await collect(run), "tool_result");
  const [, assistant, result] = provider.requests[1].body.messages;
  const echoed = assistant.tool_calls[0].function.arguments;
  return { received, isError, echoed, told: result.content, context: (await run.result).context };
}

for (const [description, text] of [
  ["cut off", '{"path":"/home/us'],
  ["not JSON", "path=/home"],
  ["followed by more text", '{"path":"a"} and so on'],
  ["an array", '["a"]'],
  ["nested without end", `{"path":${"[".repeat(100_000)}${"]".repeat(100_000)}}`],
]) {
  test(`arguments that are ${description} never reach execute, and the next request is well formed`, async () => {
    const { received, isError, told, echoed } = await probe(callReply(call(text)));
    assert.deepEqual(received, []);
    assert.equal(isError, true);
    assert.match(told, /JSON/);
    assert.deepEqual(JSON.parse(echoed), {});
  });
}

test("a call that the token limit cut off before its arguments is not run without them", async () => {
  const { received, isError } = await probe(sseResponse([callEvent(call("")), finishEvent("length"), DONE]));
  assert.deepEqual(received, []);
  assert.equal(isError, true);
});

test("a whole call with empty arguments runs with an empty object", async () => {
  assert.deepEqual((await probe(callReply(call("")))).received, [{}]);
});

for (const [kind, parameters] of [
  ["a JSON Schema", { type: "object" }],
  ["a Standard Schema", z.object({ id: z.number() })],
]) {
  test(`under ${kind}, an integer that JavaScript would round is refused, and keeps its digits`, async () => {
    const text = '{"id":1234567890123456789}';
    const { received, told, echoed, context } = await probe(callReply(call(text)), { parameters });

    assert.deepEqual(received, []);
    assert.match(told, /args\.id.*(round|exact)/s);
    assert.equal(echoed, text);
    assert.match(JSON.stringify(context.messages), /1234567890123456789/);
  });
}

test("the largest safe integer and long fractions reach execute", async () => {
  const { received } = await probe(callReply(call('{"id":9007199254740991,"third":0.33333333333333333333}')));
  assert.deepEqual(received, [{ id: Number.MAX_SAFE_INTEGER, third: 1 / 3 }]);
});

test("a number that JavaScript would read as Infinity never reaches execute", async () => {
  assert.deepEqual((await probe(callReply(call('{"amount":1e999}')))).received, []);
});

test("of a repeated key, execute gets no value that the schema has not passed", async () => {
  const parameters = { amount: { type: "number", maximum: 10 } };
  const { received } = await probe(callReply(call('{"amount":1,"amount":1000}')), { parameters });
  assert.deepEqual(received, []);
});

test("__proto__ in arguments is an ordinary own key", async () => {
  const { received, context } = await probe(callReply(call('{"__proto__":{"isAdmin":true}}')));
  for (const args of [received[0], context.messages[1].toolCalls[0].args]) {
    assert.deepEqual(Object.entries(args), [["__proto__", { isAdmin: true }]]);
    assert.equal(args.isAdmin, undefined);
  }
});

test("the model's key order goes back to it as it came", async () => {
  const text = '{"b":1,"2":2,"a":1.50}';
  assert.equal((await probe(callReply(call(text)))).echoed, text);
});

test("a call of an unknown tool gets an error result that names the known ones", async () => {
  const { isError, told } = await probe(callReply({ id: "call_1", name: "toString" }));
  assert.equal(isError, true);
  assert.match(told, /toString.*probe/);
});
