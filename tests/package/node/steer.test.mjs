import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, userMessage } from "agentfold";
import { testModel } from "agentfold/testing";
import { collect } from "../support/events.mjs";
import { DONE, deltaEvent, finishEvent, modelFor, textReply } from "../support/openai.mjs";
import { stubProvider } from "../support/provider.mjs";
import { sseResponse } from "../support/sse.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { deferred } from "../support/waiting.mjs";

const contents = (messages) => messages.map(({ content }) => content);

test("messages steered in during a call follow its result, in order", async () => {
  const parts = [{ type: "text", text: "second" }];
  const work = simpleTool("work", () => [run.steer("first"), run.steer(parts)]);
  const model = testModel([calling("work"), { text: "Done" }]);
  const run = new Agent({ model, tools: [work] }).run("Go");
  await run.result;

  assert.deepEqual(contents(model.requests[1].messages.slice(2)), ["[true,true]", "first", parts]);
});

test("a message steered in while the answer streams gets a step of its own", async () => {
  const steered = deferred();
  const first = sseResponse([deltaEvent({ content: "Hello" }), steered.promise, finishEvent("stop"), DONE]);
  const run = new Agent({ model: modelFor(stubProvider([first, textReply("Bonjour")])) }).run("Greet me");
  await collect(run, ({ type, content }) => {
    if (type === "text_delta" && content === "Hello") steered.resolve(run.steer("In French"));
  });

  const { text, context } = await run.result;
  assert.equal(text, "Bonjour");
  assert.deepEqual(contents(context.messages), ["Greet me", "Hello", "In French", "Bonjour"]);
});

test("a message that steer took is in the context, even if no step followed", async () => {
  const run = new Agent({ model: testModel([{ text: "Hi" }]) }).run("Go");
  assert.equal(run.steer("One more thing"), true);
  run.abort();
  assert.deepEqual((await run.result).context.messages.at(-1), userMessage("One more thing"));
});

test("a run that is aborted within beforeRun keeps neither its input nor what steered it", async () => {
  const run = new Agent({ model: testModel([]), hooks: { beforeRun() {} } }).run("Go");
  run.steer("One more thing");
  run.abort();
  assert.deepEqual((await run.result).context.messages, []);
});

test("steer gives false once the run has ended, and adds nothing", async () => {
  const run = new Agent({ model: testModel([{ text: "Hi" }]) }).run("Go");
  const { context } = await run.result;
  assert.equal(run.steer("Too late"), false);
  assert.deepEqual(contents(context.messages), ["Go", "Hi"]);
});

test("steer refuses what is no message, and the run goes on", async () => {
  const run = new Agent({ model: testModel([{ text: "Hi" }]) }).run("Go");
  assert.throws(() => run.steer(42), { code: "invalid_input" });
  assert.equal((await run.result).status, "completed");
});
