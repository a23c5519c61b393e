import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, ModelRegistry } from "agentfold";
import { testModel } from "agentfold/testing";
import { branch, loop, parallel, sequence } from "agentfold/workflow";
import { z } from "zod";
import { collect, ofType } from "../support/events.mjs";
import { callOnce, simpleTool } from "../support/tools.mjs";
import { aborted, deferred, never } from "../support/waiting.mjs";

const double = (number) => number * 2;
const outputOf = async (workflow, input, options) => (await workflow.run(input, options).result).output;
const saying = (text) => testModel([{ text, usage: { input: 10, output: 5 } }]);

/** A step that never ends, and a promise of its signal. */
function stuck() {
  const started = deferred();
  function step(_, { signal }) {
    started.resolve(signal);
    return never();
  }
  return { step, signal: started.promise };
}

test("a sequence passes each output on, and an agent sees only its input", async () => {
  const counter = new Agent({ model: saying('{"count":3}'), output: z.object({ count: z.number() }) });
  const model = saying("Six.");
  const workflow = sequence(counter, ({ count }) => ({ total: count * 2 }), new Agent({ model }));
  const { output, text, steps, usage, context } = await workflow.run("Count.").result;

  assert.deepEqual(model.requests[0].messages, [{ role: "user", content: '{"total":6}' }]);
  assert.deepEqual([output, text, steps, usage.input], ["Six.", "Six.", 3, 20]);
  assert.deepEqual(
    context.messages.map((message) => message.content),
    ["Count.", "Six."],
  );
});

test("parallel steps overlap, get the same input, and give their outputs by name", async () => {
  const second = deferred();
  const workflow = parallel({
    waits: async (number) => number + (await second.promise),
    frees(number) {
      second.resolve(100);
      return number;
    },
    nested: sequence(double, double),
  });
  assert.deepEqual(await outputOf(workflow, 1), { waits: 101, frees: 1, nested: 4 });
});

test("a model chooses a branch, which gets the chooser's input", async () => {
  const steps = { keep: (text) => text, shout: (text) => text.toUpperCase() };
  assert.equal(await outputOf(branch(new Agent({ model: saying("shout\n") }), steps), "hello"), "HELLO");
});

test("a choice that is no key fails with invalid_output, naming the keys", async () => {
  const run = branch(() => "up", { left: double, right: double }).run(1);
  await assert.rejects(run.result, { code: "invalid_output", message: /"up".*left, right/ });
});

test("a loop ends when until holds, or else after maxRounds", async () => {
  const until = (number) => number > 10;
  assert.equal(await outputOf(loop(double, { until, maxRounds: 9 }), 1), 16);
  assert.equal(await outputOf(loop(double, { until, maxRounds: 2 }), 1), 4);
});

test("a step's events arrive as child under its name, and its id unfolds it", async () => {
  const run = sequence(double, new Agent({ name: "writer", model: saying("Two.") }), (text) => text).run(1);
  const ends = ofType(await collect(run), "child").filter(({ event }) => event.type === "done");
  const { context } = await run.result;

  assert.deepEqual(
    ends.map(({ name }) => name),
    ["double", "writer", "3"],
  );
  assert.deepEqual(
    context.unfold(ends[1].id).map((message) => message.content),
    ["2", "Two."],
  );
});

test("a failing step aborts its siblings, and is named in the error", async () => {
  const slow = stuck();
  const cause = new Error("No stock");
  async function stock() {
    await slow.signal;
    throw cause;
  }
  const run = parallel({ price: slow.step, stock }).run("Tea");

  await assert.rejects(run.result, { code: "hook_failed", message: /step "stock".*No stock/, cause });
  await aborted(await slow.signal);
});

test("an abort signals the running step, and no later step starts", async (t) => {
  const slow = stuck();
  const later = t.mock.fn();
  const run = sequence(slow.step, later).run(1);
  const signal = await slow.signal;
  run.abort("Enough");

  assert.equal(await aborted(signal), "Enough");
  assert.equal((await run.result).status, "aborted");
  assert.equal(later.mock.callCount(), 0);
});

test("a function gets the run's deps and its input's scopes", async () => {
  const workflow = sequence((_, { deps, scopes }) => [deps.region, scopes]);
  const options = { deps: { region: "north" }, scope: "medical" };
  assert.deepEqual(await outputOf(workflow, null, options), ["north", ["medical"]]);
});

for (const [way, arrange] of Object.entries({
  "a function": (source, sink) => sequence(source, () => "Nothing of note", sink),
  "a parallel": (source, sink) => sequence(parallel({ source, other: () => 1 }), sink),
  "a branch's choice": (source, sink) => branch(source, { flu: sink }),
})) {
  test(`labels pass through ${way}, so a model that is not cleared is sent nothing`, async () => {
    const models = new ModelRegistry().registerAdapter("doctor", saying("flu"), { allowScopes: ["medical"] });
    const source = new Agent({ models, model: "doctor", scope: "medical" });
    const model = saying("Noted.");

    await assert.rejects(arrange(source, new Agent({ model })).run("Go.").result, {
      code: "scope_violation",
    });
    assert.equal(model.requests.length, 0);
  });
}

test("the steps share the run's budget", async () => {
  const model = saying("Second");
  const workflow = sequence(new Agent({ model: saying("First") }), new Agent({ model }));
  const { status, output } = await workflow.run("Go.", { budget: { tokens: 10 } }).result;

  assert.deepEqual([status, output], ["budget_exceeded", undefined]);
  assert.equal(model.requests.length, 0);
});

test("a workflow serves as an agent's tool", async () => {
  const shout = sequence((text) => text.toUpperCase()).asTool({ name: "shout", description: "Shouts" });
  assert.equal((await callOnce(shout, { input: "hello" })).content, "HELLO");
});

test("a bad arrangement throws invalid_config at once", () => {
  const code = "invalid_config";
  assert.throws(() => sequence(), { code, message: /at least one step/ });
  assert.throws(() => parallel({ price: 7 }), { code, message: /price must be an agent/ });
  assert.throws(() => loop(double, { until: () => true }), { code, message: /maxRounds/ });
});

test("a step or a tool that returns work which has not run fails, and says so", async () => {
  const agent = new Agent({ model: saying("Hi") });
  for (const work of [sequence(double), agent, { next: agent }]) {
    const message = /an agent or a workflow/;
    await assert.rejects(sequence(() => work).run(1).result, { code: "hook_failed", message });
    assert.match((await callOnce(simpleTool("plan", () => work))).content, message);
  }
  async function* generate() {}
  await assert.rejects(sequence(generate).run(1).result, { code: "hook_failed", message: /Generator/ });
});
