import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentError, tool } from "agentfold";
import { testModel } from "agentfold/testing";
import * as v from "valibot";
import { z } from "zod";
import { collectFailure, typesOf } from "../support/events.mjs";
import { simpleTool } from "../support/tools.mjs";

const ping = simpleTool("ping", () => "pong");
const config = (options) => ({ protocol: "openai-compat", model: "mock", fetch: assert.fail, ...options });
const refusal = (message) => ({ name: "AgentError", code: "invalid_config", message });

for (const [description, options, field] of [
  ["an unknown option", { maxStep: 3 }, /maxStep\b/],
  ["an unknown time-out", { timeouts: { idle: 5 } }, /timeouts\.idle\b/],
  ["an unknown hook", { hooks: { onTool() {} } }, /hooks\.onTool/],
  ["a hook that is no function", { hooks: { beforeTool: true } }, /hooks\.beforeTool/],
  ["no steps", { maxSteps: 0 }, /maxSteps/],
  ["a fraction of a step", { maxSteps: 1.5 }, /maxSteps/],
  ["a number as a string", { maxTokens: "100" }, /maxTokens/],
  ["a temperature of NaN", { temperature: Number.NaN }, /temperature/],
  ["a negative time-out", { timeouts: { toolMs: -1 } }, /timeouts\.toolMs/],
  ["an unknown scheduling", { scheduling: "sequential" }, /scheduling.*serial/],
  ["a choice of a missing tool", { tools: [ping], toolChoice: { name: "pnig" } }, /toolChoice.*pnig/],
  ["two tools of one name", { tools: [ping, ping] }, /tools\[1\]\.name.*ping/],
  ["tools by name in an object", { tools: { ping } }, /tools/],
  ["an empty chain of models", { model: [] }, /model/],
  ["an unknown protocol", { model: config({ protocol: "smtp" }) }, /model\.protocol.*openai-compat/],
  ["a misspelt baseURL", { model: config({ baseUrl: "https://models.example" }) }, /model\.baseUrl/],
  ["a baseURL without a scheme", { model: config({ baseURL: "models.example/v1" }) }, /model\.baseURL/],
  [
    "a function in a provider's tool",
    { model: config({ providerTools: [{ definition: { type: "mcp", headers() {} } }] }) },
    /providerTools\[0\]\.definition\.headers/,
  ],
  ["a key with a line break", { model: config({ apiKey: "one\ntwo" }) }, /model\.apiKey/],
]) {
  test(`${description} gives invalid_config and names the field, for an agent and for a run`, async () => {
    const model = testModel([]);
    assert.throws(() => new Agent({ model, ...options }), refusal(field));
    await assert.rejects(new Agent({ model }).run("Go", options).result, refusal(field));
    assert.deepEqual(model.requests, []);
  });
}

test("an agent needs a model", () => {
  assert.throws(() => new Agent(), refusal(/model/));
  assert.throws(() => new Agent({}), refusal(/model/));
});

test("options that ask for nothing are accepted", async () => {
  const options = { retry: { attempts: 1 }, partials: false, system: undefined };
  const agent = new Agent({ model: testModel([{ text: "Hi" }]), ...options });
  assert.equal((await agent.run("Go", options).result).text, "Hi");
});

for (const [description, input, options, code, field] of [
  ["input that is a number", 42, {}, "invalid_input", /input/],
  ["no input", undefined, {}, "invalid_input", /input/],
  ["no messages", [], {}, "invalid_input", /input/],
  ["messages as a context", "Go", { context: [] }, "invalid_config", /context/],
  ["a controller as a signal", "Go", { signal: new AbortController() }, "invalid_config", /signal/],
  ["an option that only an agent has", "Go", { name: "other" }, "invalid_config", /name/],
]) {
  test(`run does not throw at ${description}: the failure arrives through the Run`, async () => {
    const { events, error } = await collectFailure(new Agent({ model: testModel([]) }).run(input, options));
    assert.deepEqual(typesOf(events), ["error"]);
    assert.ok(error instanceof AgentError);
    assert.equal(error.code, code);
    assert.match(error.message, field);
  });
}

const withProperty = (schema) => ({ type: "object", properties: { city: schema } });

for (const [description, change, field] of [
  ["a space in its name", { name: "get weather" }, /name/],
  ["an empty name", { name: "" }, /name/],
  ["a name of 65 letters", { name: "a".repeat(65) }, /name/],
  ["an unknown option", { inputSchema: {} }, /inputSchema/],
  ["an execute that is no function", { execute: "ping" }, /execute/],
  ["no parameters", { parameters: undefined }, /parameters/],
  ["parameters that are no object", { parameters: z.string() }, /parameters/],
  ["a zod shape in place of a schema", { parameters: { city: z.string() } }, /parameters\.city/],
  ["a Standard Schema without jsonSchema", { parameters: v.object({}) }, /parameters.*toStandardJsonSchema/],
  ["a schema with no JSON form", { parameters: z.object({ day: z.date() }) }, /parameters/],
  ["a shorthand of bare type names", { parameters: { city: "string" } }, /parameters\.city/],
  ["an unknown type", { parameters: withProperty({ type: "text" }) }, /parameters.*city.*type/],
  ["a broken pattern", { parameters: withProperty({ pattern: "(" }) }, /parameters.*city.*pattern/],
  ["a reference to nothing", { parameters: withProperty({ $ref: "#/$defs/city" }) }, /parameters.*\$ref/],
  ["an output that would check nothing", { output: { city: { type: "string" } } }, /output/],
]) {
  test(`a tool with ${description} gives invalid_config and names the field`, () => {
    assert.throws(() => tool({ ...ping, ...change }), refusal(field));
  });
}
