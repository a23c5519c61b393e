import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "agentfold";
import { fromLanguageModel } from "agentfold/ai-sdk";
import { testModel } from "agentfold/testing";
import { z } from "zod";
import { openai } from "../support/ai-sdk.mjs";
import { collect, ofType } from "../support/events.mjs";
import { DONE, deltaEvent, finishEvent, modelFor, textReply } from "../support/openai.mjs";
import { stubProvider } from "../support/provider.mjs";
import { sseResponse } from "../support/sse.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { REPLY_IN } from "./fixtures/protocols.mjs";

const Person = z.object({ name: z.string(), age: z.number().min(0) });
const ADA = { name: "Ada", age: 36 };

const answer = (value) => ({ text: JSON.stringify(value) });

for (const [protocol, schemaIn] of Object.entries({
  "openai-compat": (body) => body.response_format.json_schema.schema,
  "openai-responses": (body) => body.text.format.schema,
  anthropic: (body) => body.output_config.format.schema,
  gemini: (body) => body.generationConfig.responseJsonSchema,
})) {
  test(`${protocol} is asked for the schema by its own mechanism`, async () => {
    const provider = stubProvider([REPLY_IN[protocol](answer(ADA))]);
    const agent = new Agent({ model: modelFor(provider, { protocol }), output: Person });
    const { output } = await agent.run("Who?").result;

    assert.deepEqual(output, ADA);
    assert.deepEqual(schemaIn(provider.requests[0].body).required, ["name", "age"]);
  });
}

test("the model writes a schema's input, and the caller gets it with transforms and defaults", async () => {
  const Event = z.object({
    day: z.string().transform((day) => new Date(day)),
    guests: z.array(z.string()).default([]),
  });
  const model = testModel([answer({ day: "2030-01-02" })]);
  const { output, text } = await new Agent({ model, output: Event }).run("When?").result;

  assert.deepEqual(output, { day: new Date("2030-01-02"), guests: [] });
  assert.equal(text, '{"day":"2030-01-02"}');
  assert.deepEqual(model.requests[0].outputSchema.required, ["day"]);
});

for (const [value, schema] of [
  [false, z.boolean()],
  [0, z.number()],
  [null, z.null()],
  [["a", "b"], z.array(z.string())],
]) {
  test(`an output of ${JSON.stringify(value)} comes out of the object that OpenAI needs`, async () => {
    const provider = stubProvider([textReply(JSON.stringify({ value }))]);
    const { output } = await new Agent({ model: modelFor(provider), output: schema }).run("Go").result;

    assert.equal(provider.requests[0].body.response_format.json_schema.schema.type, "object");
    assert.deepEqual(output, value);
  });
}

test("an invalid reply goes back with its errors, and stays out of the history", async () => {
  const invalid = answer({ name: "Ada", age: -1 });
  const model = testModel([invalid, answer(ADA)]);
  const run = new Agent({ model, output: Person }).run("Who?");
  const [retry] = ofType(await collect(run), "retry");
  const { output, steps, context } = await run.result;

  const [, reply, complaint] = model.requests[1].messages;
  assert.equal(reply.content, invalid.text);
  assert.match(complaint.content, /output\.age/);
  assert.equal(retry.error.code, "invalid_output");
  assert.deepEqual({ output, steps }, { output: ADA, steps: 1 });
  assert.deepEqual(
    context.messages.map(({ content }) => content),
    ["Who?", JSON.stringify(ADA)],
  );
});

test("a refinement that JSON Schema cannot express is enforced, even an async one", async () => {
  const output = Person.refine(async ({ name }) => name !== "Bob", "Bob has left");
  const model = testModel([answer({ name: "Bob", age: 1 }), answer(ADA)]);
  const result = await new Agent({ model, output }).run("Who?").result;

  assert.match(model.requests[1].messages.at(-1).content, /Bob has left/);
  assert.deepEqual(result.output, ADA);
});

test("a model that never fits fails with invalid_output after retry.attempts", async () => {
  const model = testModel([{ text: "Ada" }, answer({ name: "Ada" }), answer(ADA)]);
  const run = new Agent({ model, output: Person, retry: { attempts: 2 } }).run("Who?");

  await assert.rejects(run.result, { code: "invalid_output", message: /age/ });
  assert.equal(model.requests.length, 2);
});

test("a refusal is a finish reason, with no output and no second request", async () => {
  const provider = stubProvider([sseResponse([deltaEvent({ refusal: "No." }), finishEvent("stop"), DONE])]);
  const result = await new Agent({ model: modelFor(provider), output: Person }).run("Who?").result;

  assert.deepEqual([result.status, result.finishReason, result.text], ["completed", "refusal", "No."]);
  assert.equal(result.output, undefined);
  assert.equal(provider.requests.length, 1);
});

test("text beside a tool call is not held to the schema", async () => {
  const model = testModel([{ text: "Let me look.", ...calling("find") }, answer(ADA)]);
  const agent = new Agent({ model, output: Person, tools: [simpleTool("find", () => "Ada, 36")] });
  const { output, steps } = await agent.run("Who?").result;

  assert.deepEqual({ output, steps }, { output: ADA, steps: 2 });
});

test("a run's schema replaces the agent's for that run only", async () => {
  const agent = new Agent({ model: testModel([answer(7), answer(ADA)]), output: Person });

  assert.equal((await agent.run("How many?", { output: z.number() }).result).output, 7);
  assert.deepEqual((await agent.run("Who?").result).output, ADA);
});

const MaybeNote = z.object({ note: z.string().optional() }).nullable();
const WRAPPING_MODELS = {
  "openai-compat": (text) => modelFor(stubProvider([textReply(text)])),
  "openai-responses"(text) {
    const protocol = "openai-responses";
    return modelFor(stubProvider([REPLY_IN[protocol]({ text })]), { protocol });
  },
  fromLanguageModel: (text) => fromLanguageModel(openai(stubProvider([textReply(text)])).chat("mock")),
};

for (const [name, saying] of Object.entries(WRAPPING_MODELS)) {
  test(`${name}: the wrapper comes off, even where the wrapped reply would fit too`, async () => {
    const agent = new Agent({ model: saying('{"value":{"note":"hi"}}'), output: MaybeNote });
    const { output, context } = await agent.run("Note?").result;
    assert.deepEqual(output, { note: "hi" });
    assert.deepEqual((await agent.resume(context).result).output, { note: "hi" });
  });

  test(`${name}: the partials of an array have no wrapper`, async () => {
    const agent = new Agent({
      model: saying('{"value":[1,2]}'),
      output: z.array(z.number()),
      partials: true,
    });
    assert.deepEqual(ofType(await collect(agent.run("List")), "text_delta").at(-1).partial, [1, 2]);
  });
}

test("a wrapped reply that does not fit is repaired, though the wrapper itself would fit", async () => {
  const model = modelFor(stubProvider([textReply('{"value":{"note":5}}'), textReply('{"value":null}')]));
  assert.equal((await new Agent({ model, output: MaybeNote }).run("Note?").result).output, null);
});

test("a schema's own property named value is found where the server ignores the wrapper", async () => {
  const model = modelFor(stubProvider([textReply('{"value":5}')]));
  const output = z.object({ value: z.number() }).nullable();
  assert.deepEqual((await new Agent({ model, output }).run("Value?").result).output, { value: 5 });
});

test("a model that was sent no wrapper keeps its own property named value", async () => {
  const model = testModel([answer({ value: { note: "hi" } })]);
  const { output } = await new Agent({ model, output: z.looseObject({}).nullable() }).run("Note?").result;
  assert.deepEqual(output, { value: { note: "hi" } });
});
