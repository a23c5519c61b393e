import assert from "node:assert/strict";
import { test } from "node:test";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { ToolRegistry } from "agentfold";
import { jsonSchema, zodSchema } from "ai";
import { type } from "arktype";
import * as v from "valibot";
import { z } from "zod";
import { callOnce, simpleTool } from "../support/tools.mjs";

const CITY_AND_DAYS = {
  "a JSON Schema": {
    type: "object",
    properties: { city: { type: "string" }, days: { type: "number" } },
    required: ["city"],
  },
  "the shorthand": { city: { type: "string", required: true }, days: { type: "number" } },
  zod: z.object({ city: z.string(), days: z.number().optional() }),
  valibot: toStandardJsonSchema(v.object({ city: v.string(), days: v.optional(v.number()) })),
  arktype: type({ city: "string", "days?": "number" }),
};

CITY_AND_DAYS["the AI SDK's jsonSchema"] = jsonSchema(CITY_AND_DAYS["a JSON Schema"]);

const shownFor = (parameters) =>
  new ToolRegistry().register(simpleTool("any", () => {}, { parameters })).list()[0].parameters;

for (const [kind, parameters] of Object.entries(CITY_AND_DAYS)) {
  test(`parameters from ${kind} are shown to the model as a JSON Schema`, () => {
    assert.deepEqual(shownFor(parameters), CITY_AND_DAYS["a JSON Schema"]);
  });

  test(`arguments that fit ${kind} reach execute`, async () => {
    const { result } = await callOnce(
      simpleTool("echo", (args) => args, { parameters }),
      { city: "Oslo" },
    );
    assert.deepEqual(result, { city: "Oslo" });
  });

  test(`arguments against ${kind} do not reach execute, and the model is told each problem`, async (t) => {
    const execute = t.mock.fn();
    const outcome = await callOnce(simpleTool("weather", execute, { parameters }), { days: "two" });

    assert.equal(execute.mock.callCount(), 0);
    assert.equal(outcome.isError, true);
    assert.match(outcome.content, /city/);
    assert.match(outcome.content, /args\.days.*number/);
    assert.equal(outcome.status, "completed");
  });
}

const toDate = (text) => new Date(text);

const DEFAULT_AND_TRANSFORM = {
  zod: z.object({ unit: z.string().default("C"), day: z.string().transform(toDate) }),
  valibot: toStandardJsonSchema(
    v.object({ unit: v.optional(v.string(), "C"), day: v.pipe(v.string(), v.transform(toDate)) }),
  ),
  arktype: type({ unit: "string = 'C'", day: type("string").pipe(toDate) }),
};

for (const [library, parameters] of Object.entries(DEFAULT_AND_TRANSFORM)) {
  test(`${library}'s defaults and transforms apply, and the history keeps what the model wrote`, async (t) => {
    const execute = t.mock.fn();
    const { context } = await callOnce(simpleTool("weather", execute, { parameters }), { day: "2030-01-02" });

    assert.deepEqual(execute.mock.calls[0].arguments[0], { unit: "C", day: new Date("2030-01-02") });
    assert.deepEqual(context.messages[1].toolCalls[0].args, { day: "2030-01-02" });
  });
}

test("an asynchronous refinement is awaited, and its message reaches the model", async () => {
  const parameters = z.object({ city: z.string().refine(async (city) => city === "Oslo", "no such city") });
  const { content } = await callOnce(
    simpleTool("weather", () => "Rain", { parameters }),
    { city: "Olso" },
  );
  assert.match(content, /args\.city: no such city/);
});

test("a transform that throws gives an error result", async () => {
  const parameters = z.object({ link: z.string().transform((link) => new URL(link)) });
  const outcome = await callOnce(
    simpleTool("open", () => "Opened", { parameters }),
    { link: "nonsense" },
  );
  assert.equal(outcome.isError, true);
  assert.match(outcome.content, /Invalid URL/);
});

test("a problem deep in the arguments is named by its path", async () => {
  const stop = { type: "object", properties: { code: { type: "string", pattern: "^\\p{Lu}{3}$" } } };
  const parameters = { type: "object", properties: { stops: { type: "array", items: stop } } };
  const route = simpleTool("route", () => "Booked", { parameters });
  const { content } = await callOnce(route, { stops: [{ code: "ØSL" }, { code: "osl" }] });

  assert.match(content, /args\.stops\[1\]\.code/);
  assert.doesNotMatch(content, /stops\[0\]/);
});

test("the shorthand can have parameters named as keywords are", () => {
  const properties = { type: { type: "string" }, required: { type: "boolean" } };
  assert.deepEqual(shownFor(properties).properties, properties);
});

test("changing a schema after tool() changes nothing", async () => {
  const parameters = { type: "object", required: ["city"] };
  const weather = simpleTool("weather", () => "Rain", { parameters });
  parameters.required.pop();
  assert.equal((await callOnce(weather, {})).isError, true);
});

for (const [kind, output] of Object.entries({
  "a JSON Schema": { type: "object", properties: { degrees: { type: "number" } } },
  zod: z.object({ degrees: z.number() }),
  valibot: toStandardJsonSchema(v.object({ degrees: v.number() })),
  arktype: type({ degrees: "number" }),
})) {
  test(`an output from ${kind} lets a fitting result pass, and makes an error of another`, async () => {
    const echo = simpleTool("echo", (args) => args, { output });
    assert.equal((await callOnce(echo, { degrees: 4 })).content, '{"degrees":4}');

    const mismatch = await callOnce(echo, { degrees: "four" });
    assert.equal(mismatch.isError, true);
    assert.match(mismatch.content, /result\.degrees.*number/);
  });
}

test("a Standard Schema as output sees the result itself, and the model sees what it gives back", async () => {
  const output = z.object({ born: z.date() });
  const lookUp = simpleTool("lookUp", () => ({ born: new Date(0), password: "hunter2" }), { output });
  assert.equal((await callOnce(lookUp)).content, '{"born":"1970-01-01T00:00:00.000Z"}');
});

test("the validate function of an AI SDK schema is used, and its value reaches the tool", async () => {
  const validate = ({ n }) =>
    n > 0 ? { success: true, value: n * 2 } : { success: false, error: Error("Too low") };
  const double = simpleTool("double", (value) => value, {
    parameters: jsonSchema({ type: "object" }, { validate }),
  });
  assert.equal((await callOnce(double, { n: 2 })).result, 4);
  assert.match((await callOnce(double, { n: 0 })).content, /not run.*Too low/s);
});

test("the AI SDK's zodSchema tells the model the path of each problem", async () => {
  const weather = simpleTool("weather", assert.fail, { parameters: zodSchema(CITY_AND_DAYS.zod) });
  assert.match((await callOnce(weather, { days: "two" })).content, /args\.city.*\nargs\.days.*number/);
});

test("an AI SDK schema that could not be enforced is refused", () => {
  for (const [parameters, message] of [
    [jsonSchema(async () => ({ type: "object" })), /promise/],
    [jsonSchema({ properties: { type: { type: "string" } } }), /type: "object"/],
    [{ type: "object", properties: { city: jsonSchema({ type: "string" }) } }, /properties\.city/],
  ]) {
    assert.throws(() => shownFor(parameters), { code: "invalid_config", message });
  }
});
