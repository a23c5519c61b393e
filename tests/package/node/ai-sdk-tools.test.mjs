// fromTools, with tools that the `ai` package made.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openai } from "@ai-sdk/openai";
import { Agent } from "agentfold";
import { fromTools } from "agentfold/ai-sdk";
import { testModel } from "agentfold/testing";
import { dynamicTool, jsonSchema, tool, zodSchema } from "ai";
import { type } from "arktype";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { assertRefused, IMAGE, PNG, textPart } from "../support/conversion.mjs";
import { collect, ofType } from "../support/events.mjs";
import { modelFor, textReply } from "../support/openai.mjs";
import { stubProvider } from "../support/provider.mjs";
import { calling, callOnce } from "../support/tools.mjs";
import { deferred } from "../support/waiting.mjs";

const CITY = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };

/** A tool named `look`, which takes no arguments unless `fields` says otherwise. */
function look(fields) {
  return fromTools({ look: tool({ inputSchema: z.object({}), ...fields }) })[0];
}

function agentCalling(target) {
  return new Agent({ model: testModel([calling("look"), { text: "Done." }]), tools: [target] });
}

test("the model is sent each tool's key, description, schema and strictness", async () => {
  const inputSchema = z.object({ city: z.string() });
  const tools = fromTools({
    weather: tool({ description: "Gets the weather", inputSchema, strict: true }),
    time: dynamicTool({ inputSchema: jsonSchema(CITY), execute: () => "Noon" }),
  });
  const provider = stubProvider([textReply("Hi")]);
  await new Agent({ model: modelFor(provider), tools }).run("Go").result;

  const [weather, time] = provider.requests[0].body.tools.map((sent) => sent.function);
  const parameters = { ...CITY, additionalProperties: false };
  assert.deepEqual(weather, { name: "weather", description: "Gets the weather", parameters, strict: true });
  assert.deepEqual([time.name, time.parameters], ["time", CITY]);
});

test("each kind of inputSchema validates the arguments", async () => {
  const schemas = [
    z.object({ city: z.string() }),
    type({ city: "string" }),
    zodSchema(z3.object({ city: z3.string() })),
    jsonSchema(CITY),
    jsonSchema(() => CITY),
    () => zodSchema(z.object({ city: z.string() })),
  ];
  for (const inputSchema of schemas) {
    const target = look({ inputSchema, execute: ({ city }) => city });
    assert.equal((await callOnce(target, { city: "Oslo" })).content, "Oslo");
    assert.equal((await callOnce(target, { city: 1 })).isError, true);
  }
});

test("a jsonSchema that agentfold cannot validate by goes unchecked, as in the AI SDK", async () => {
  const inputSchema = jsonSchema({ ...CITY, unevaluatedProperties: false });
  const { content } = await callOnce(look({ inputSchema, execute: (input) => input }), { town: 1 });
  assert.equal(content, '{"town":1}');
});

test("execute gets the call's id, a signal and the deps, and is told that it has no messages", async (t) => {
  const deps = { user: "ada" };
  const execute = t.mock.fn((_input, options) => ({ ...options }).toolCallId);
  assert.equal((await callOnce(look({ execute }), {}, { deps })).content, "call_1");
  const [, options] = execute.mock.calls[0].arguments;
  assert.equal(options.context, deps);
  assert.equal(options.experimental_context, deps);
  assert.ok(options.abortSignal instanceof AbortSignal);

  const { content, isError } = await callOnce(look({ execute: (_input, { messages }) => messages }));
  assert.equal(isError, true);
  assert.match(content, /fromTools cannot give a tool "messages"/);
});

test("contextSchema checks the deps, and the model is not shown them", async () => {
  const contextSchema = z.object({ unit: z.enum(["C", "F"]).default("C") });
  const target = look({ contextSchema, execute: (_input, { context }) => context });

  assert.equal((await callOnce(target, {}, { deps: { key: "secret" } })).content, '{"unit":"C"}');
  const { content } = await callOnce(target, {}, { deps: { unit: "secret" } });
  assert.equal(content, "the run's deps do not match this tool's contextSchema");
});

test("outputSchema checks the result, unless toModelOutput replaces it", async () => {
  const outputSchema = () => zodSchema(z.object({ degrees: z.number() }));
  assert.equal((await callOnce(look({ outputSchema, execute: () => ({ degrees: 3 }) }))).isError, false);
  assert.equal((await callOnce(look({ outputSchema, execute: () => ({}) }))).isError, true);

  const toModelOutput = ({ output }) => ({ type: "text", value: `${output.degrees} °C` });
  const { content } = await callOnce(look({ outputSchema, toModelOutput, execute: () => ({ degrees: 3 }) }));
  assert.equal(content, "3 °C");
});

test("toModelOutput decides what the model receives", async () => {
  const file = { type: "file", mediaType: "image/png", data: { type: "data", data: PNG } };
  const cases = [
    [
      async (given) => ({ type: "json", value: given }),
      '{"toolCallId":"call_1","input":{},"output":7}',
      false,
    ],
    [() => ({ type: "content", value: [textPart("Here"), file] }), [textPart("Here"), IMAGE], false],
    [() => ({ type: "error-json", value: { code: 1 } }), '{"code":1}', true],
  ];
  for (const [toModelOutput, ...expected] of cases) {
    const { content, isError } = await callOnce(look({ execute: () => 7, toModelOutput }));
    assert.deepEqual([content, isError], expected);
  }
});

test("with sdkVersion 5, toModelOutput takes the result itself", async () => {
  const toModelOutput = (output) => ({ type: "text", value: `${output} °C` });
  const old = { inputSchema: z.object({}), execute: () => 3, toModelOutput };
  const [target] = fromTools({ old }, { sdkVersion: 5 });
  assert.equal((await callOnce(target)).content, "3 °C");
});

test("needsApproval pauses the run, as a boolean or as a function of the context", async () => {
  const statusWith = async (needsApproval, deps) => {
    const { status } = await agentCalling(look({ needsApproval, execute: () => 1 })).run("Go", { deps })
      .result;
    return status;
  };
  const unlessTrusted = async (_input, { context }) => !context.isTrusted;

  assert.equal(await statusWith(true), "paused");
  assert.equal(await statusWith(unlessTrusted, { isTrusted: false }), "paused");
  assert.equal(await statusWith(unlessTrusted, { isTrusted: true }), "completed");
});

test("a tool does not run if its needsApproval reads what it cannot have", async (t) => {
  const execute = t.mock.fn();
  const target = look({ needsApproval: (_input, { messages }) => messages.length > 0, execute });

  await assert.rejects(callOnce(target), { code: "hook_failed", message: /cannot give a tool "messages"/ });
  assert.equal(execute.mock.callCount(), 0);
});

test("a tool without execute waits for its result", async () => {
  const agent = agentCalling(look({ outputSchema: z.string() }));
  const { context, pending } = await agent.run("Go").result;
  assert.equal(pending[0].kind, "result");

  await agent.resume(context, { results: { [pending[0].id]: "Grey" } }).result;
  assert.equal(context.messages[2].content, "Grey");
});

async function* countToTwo() {
  yield { count: 1 };
  yield { count: 2 };
  return "ignored";
}

test("the last value that execute yields is the result", async () => {
  assert.equal((await callOnce(look({ execute: countToTwo }))).content, '{"count":2}');
  const toModelOutput = ({ output }) => ({ type: "text", value: `Counted ${output.count}` });
  assert.equal((await callOnce(look({ execute: countToTwo, toModelOutput }))).content, "Counted 2");
});

test("an abort ends a generator at its next value", async () => {
  const ended = deferred();
  let hasGoneOn = false;
  async function* execute(_input, { abortSignal }) {
    try {
      const aborting = new Promise((resolve) => abortSignal.addEventListener("abort", resolve));
      run.abort();
      yield await aborting;
      hasGoneOn = true;
    } finally {
      ended.resolve();
    }
  }
  const run = agentCalling(look({ execute })).run("Go");
  await ended.promise;

  assert.equal(hasGoneOn, false);
});

test("a tool that the provider runs is pointed to providerTools", () => {
  assert.throws(() => fromTools({ search: openai.tools.webSearch() }), /providerTools/);
});

test("what cannot be converted is refused by the tool's name", () => {
  const weather = tool({ inputSchema: z.object({}) });
  const cases = [
    [[weather], "fromTools takes a record"],
    [weather, "fromTools takes a record"],
    [{ search: openai.tools.webSearch() }, 'tool "search": a provider defines it'],
    [{ shell: openai.tools.localShell({ execute: () => ({}) }) }, 'tool "shell": a provider defines it'],
    [{ old: { parameters: z.object({}) } }, 'tool "old": inputSchema is missing'],
    [{ varied: { ...weather, description: () => "" } }, 'tool "varied": description must be a string'],
    [
      { three: tool({ inputSchema: z3.object({}) }) },
      'tool "three": parameters is a Standard Schema without',
    ],
    [{ "a.b": weather }, 'tool "a.b": name'],
  ];
  for (const [tools, start] of cases) assertRefused(() => fromTools(tools), start, "invalid_config");
});

test("each value that execute yields is progress", async () => {
  const events = await collect(agentCalling(look({ execute: countToTwo })).run("Go"));
  const progress = ofType(events, "tool_progress").map(({ data }) => data);
  assert.deepEqual(progress, [{ count: 1 }, { count: 2 }]);
});
