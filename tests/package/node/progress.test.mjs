import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "agentfold";
import { testModel } from "agentfold/testing";
import { collect, ofType } from "../support/events.mjs";
import { reopened, scripted } from "../support/runs.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { deferred, never, within } from "../support/waiting.mjs";

async function runWith(execute, toolOptions, options) {
  const tools = [simpleTool("work", execute, toolOptions)];
  const { agent, requests } = scripted([calling("work"), "Done."], { tools, ...options });
  const events = await collect(agent.run("Go"));
  const { context } = events.at(-1).result;
  const progress = ofType(events, "tool_progress").map(({ data }) => data);
  return { events, progress, requests, context, stored: reopened(context).messages[2] };
}

test("progress arrives while the tool runs, as a copy, and is neither kept nor sent", async () => {
  const seen = deferred();
  async function execute(_, { progress }) {
    const state = { page: "first" };
    progress(state);
    state.page = "second";
    await seen.promise;
    return "Read";
  }
  const { agent, requests } = scripted([calling("work"), "Done."], { tools: [simpleTool("work", execute)] });
  const events = await collect(agent.run("Go"), ({ type }) => type === "tool_progress" && seen.resolve());
  const expected = { type: "tool_progress", id: "work", name: "work", data: { page: "first" } };
  assert.deepEqual(ofType(events, "tool_progress"), [expected]);
  assert.doesNotMatch(JSON.stringify([requests, events.at(-1).result.context]), /first/);
});

test("what a tool says after its call has ended goes nowhere", async () => {
  let kept;
  const execute = (_, context) => {
    kept = context;
  };
  const afterTool = () => void [kept.progress(1), kept.cite({ id: "late" }), kept.label("hr")];
  const { progress, stored } = await runWith(execute, {}, { hooks: { afterTool } });
  assert.deepEqual([progress, stored.sources, stored.scopes], [[], undefined, undefined]);
});

test("a generator's result is what it returns, or else its last value", async () => {
  const returning = await runWith(async function* () {
    yield 1;
    yield 2;
    return "End";
  });
  const yielding = await runWith(function* () {
    yield 1;
    yield { last: true };
  });
  assert.deepEqual([returning.progress, returning.stored.content], [[1, 2], "End"]);
  assert.deepEqual([yielding.progress, yielding.stored.content], [[1, { last: true }], '{"last":true}']);
});

test("a generator that throws gives an error result, whatever it has yielded", async () => {
  const { stored } = await runWith(async function* () {
    yield "Almost";
    throw new Error("Broke");
  });
  assert.deepEqual([stored.content, stored.isError], ["Broke", true]);
});

test("an abort ends a generator at its next value", async () => {
  const [resumed, cleanedUp] = [deferred(), deferred()];
  async function* execute() {
    try {
      yield 1;
      await resumed.promise;
      for (;;) yield 2;
    } finally {
      cleanedUp.resolve();
    }
  }
  const run = scripted([calling("work")], { tools: [simpleTool("work", execute)] }).agent.run("Go");
  const events = await collect(run, ({ type }) => type === "tool_progress" && run.abort());
  resumed.resolve();
  await within(cleanedUp.promise, "the generator to end");
  assert.equal(ofType(events, "tool_progress").length, 1);
});

test("a source is emitted and kept with the result, shortened or not, and no model gets it", async () => {
  const source = { url: "https://a.test/", title: "Alpha" };
  const execute = (_, { cite }) => cite({ ...source, url: new URL(source.url), score: 3 }) ?? "A long text";
  for (const fold of [undefined, { maxResultChars: 3 }]) {
    const { events, stored, requests } = await runWith(execute, {}, { fold });
    assert.deepEqual(ofType(events, "source"), [{ type: "source", source, callId: "work" }]);
    assert.deepEqual(stored.sources, [source]);
    assert.doesNotMatch(JSON.stringify(requests), /Alpha/);
  }
});

test("a label holds for a result, an error and a time-out, and afterTool is told", async () => {
  const endings = [() => "Fine", () => Promise.reject(new Error("Broke")), never];
  for (const end of endings) {
    const told = [];
    const hooks = { afterTool: ({ scopes }) => told.push(...scopes) };
    const execute = (_, { label }) => label("pii", " untrusted\n") ?? end();
    const { stored } = await runWith(execute, { timeoutMs: 20 }, { hooks });
    assert.deepEqual(
      [stored.scopes, told],
      [
        ["pii", "untrusted"],
        ["pii", "untrusted"],
      ],
    );
  }
});

test("a labelled result reaches no model that is not cleared for it", async () => {
  const tools = [simpleTool("work", (_, { label }) => label("pii") ?? "Ada")];
  const run = new Agent({ model: testModel([calling("work")]), tools }).run("Go");
  await assert.rejects(run.result, { code: "scope_violation" });
});

test("a label holds in a run that the tool starts with its scopes", async () => {
  const uncleared = testModel([]);
  function execute(_, { label, scopes }) {
    label("pii");
    return new Agent({ model: uncleared }).run("Ada", { scope: scopes }).result;
  }
  assert.match((await runWith(execute)).stored.content, /no model is cleared/);
  assert.deepEqual(uncleared.requests, []);
});

test("a label that is no name fails the call, so that its data does not go out unlabelled", async () => {
  for (const wrong of [undefined, "", 7]) {
    const { stored } = await runWith((_, { label }) => label(wrong) ?? "Ada");
    assert.equal(stored.isError, true);
    assert.match(stored.content, /^label/);
  }
});
