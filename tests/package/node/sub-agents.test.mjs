import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, ModelRegistry } from "agentfold";
import { testModel } from "agentfold/testing";
import { collect, ofType, typesOf } from "../support/events.mjs";
import { calling, callOnce, simpleTool } from "../support/tools.mjs";
import { aborted, deferred, never, within } from "../support/waiting.mjs";

const usage = { input: 10, output: 5 };
const answer = (text) => ({ text, usage });
const asking = (...names) => ({
  toolCalls: names.map((name) => ({ id: name, name, args: { input: "Help." } })),
  usage,
});

const subAgent = (name, options) => new Agent(options).asTool({ name, description: `The ${name} agent` });

/** A child that asks a grandchild, which calls `work`. */
function twoLevels(work) {
  const inner = testModel([{ ...calling("work"), usage }, answer("Worked.")]);
  const grandchild = subAgent("grandchild", { model: inner, tools: [simpleTool("work", work)] });
  return subAgent("child", {
    model: testModel([asking("grandchild"), answer("Helped.")]),
    tools: [grandchild],
  });
}

function parentOf(child, options) {
  return new Agent({ model: testModel([asking(child.name), answer("Done.")]), tools: [child], ...options });
}

function cleared(model) {
  const models = new ModelRegistry().registerAdapter("cleared", model, { allowScopes: ["medical"] });
  return { models, model: "cleared" };
}

test("the parent's model sees only the answer, and unfold gives the child's whole run", async () => {
  const { context } = await parentOf(twoLevels(() => "Raw data")).run("Go.").result;
  const contents = (messages) => messages.map((message) => message.content);

  assert.deepEqual(contents(context.messages), ["Go.", "", "Helped.", "Done."]);
  assert.deepEqual(contents(context.unfold("child")), ["Help.", "", "Worked.", "Helped."]);
  assert.deepEqual(contents(context.unfold("grandchild")), ["Help.", "", "Raw data", "Worked."]);
});

test("a child's events arrive as child, wrapped once for each level", async () => {
  const events = ofType(await collect(parentOf(twoLevels(() => "Raw data")).run("Go.")), "child");
  assert.deepEqual(new Set(events.map(({ id, name }) => `${id} ${name}`)), new Set(["child child"]));

  const ofChild = events.map(({ event }) => event);
  const ofGrandchild = ofType(ofChild, "child").map(({ event }) => event);
  assert.equal(ofChild.at(-1).result.text, "Helped.");
  assert.equal(typesOf(ofGrandchild)[0], "step_start");
  assert.equal(ofType(ofGrandchild, "tool_result")[0].result, "Raw data");
});

test("deps reach a grandchild's tool, and usage adds up over all levels", async () => {
  const deps = { database: new Map() };
  let seen;
  const child = twoLevels((_, context) => {
    seen = context.deps;
  });
  const result = await parentOf(child).run("Go.", { deps }).result;

  assert.equal(seen, deps);
  assert.equal(result.steps, 2);
  assert.equal(result.usage.input, 60);
  assert.equal(result.context.usage.input, 60);
});

test("an abort reaches a grandchild's tool, and the parent's call gets a result", async () => {
  const started = deferred();
  const child = twoLevels((_, { signal }) => {
    started.resolve(signal);
    return never();
  });
  const run = parentOf(child).run("Go.");
  const signal = await started.promise;
  run.abort("Enough");

  assert.equal(await aborted(signal), "Enough");
  const { status, context } = await run.result;
  assert.equal(status, "aborted");
  assert.equal(context.messages.at(-1).toolCallId, "child");
});

test("the parent's labels keep its input from a child that is not cleared", async () => {
  const inner = testModel([answer("Helped.")]);
  const options = { ...cleared(testModel([asking("child"), answer("Done.")])), scope: "medical" };
  const events = await collect(parentOf(subAgent("child", { model: inner }), options).run("Go."));

  assert.equal(inner.requests.length, 0);
  assert.match(ofType(events, "tool_result")[0].result, /scope_violation/);
});

test("a child's labels keep its answer from a parent that is not cleared", async () => {
  const records = simpleTool("records", () => "Flu", { scope: "medical" });
  const inner = testModel([calling("records"), answer("It is flu.")]);
  const model = testModel([asking("child"), answer("Done.")]);
  const run = parentOf(subAgent("child", { ...cleared(inner), tools: [records] }), { model }).run("Go.");

  await assert.rejects(run.result, { code: "scope_violation" });
  assert.equal(inner.requests.length, 2);
  assert.equal(model.requests.length, 1);
});

test("the parent's budget stops a grandchild", async () => {
  const run = parentOf(twoLevels(() => "Raw data")).run("Go.", { budget: { tokens: 40 } });
  const result = await run.result;

  assert.equal(result.status, "budget_exceeded");
  assert.equal(result.usage.input + result.usage.output, 45);
  assert.equal(result.context.unfold("grandchild").at(-1).content, "Raw data");
});

test("a child's failure is an error result, and the parent goes on", async () => {
  const child = subAgent("child", { model: testModel([{ error: "Broken" }]), retry: { attempts: 1 } });
  const { content, isError, status } = await callOnce(child, { input: "Help." });

  assert.match(content, /^child failed with .*Broken/);
  assert.equal(isError, true);
  assert.equal(status, "completed");
});

test("a parent and two children finish on one concurrency slot", async () => {
  const shared = testModel([asking("left", "right"), answer("One"), answer("Two"), answer("Done.")]);
  const models = new ModelRegistry().registerAdapter("shared", shared, { limits: { concurrency: 1 } });
  const tools = ["left", "right"].map((name) => subAgent(name, { models, model: "shared" }));
  const run = new Agent({ models, model: "shared", tools }).run("Go.");

  assert.equal((await within(run.result, "the run to end")).text, "Done.");
});

test("an agent that keeps calling itself is stopped 16 levels down", async () => {
  let started = 0;
  const model = {
    async chat({ messages }) {
      const last = messages.at(-1);
      if (last.role === "tool") return { content: last.content };
      started++;
      return asking("self");
    },
  };
  const hooks = { beforeStep: () => ({ tools: [agent.asTool({ name: "self", description: "Itself" })] }) };
  const agent = new Agent({ model, hooks });

  assert.match((await agent.run("Go.").result).text, /cannot nest over 16 levels/);
  assert.equal(started, 17);
});
