import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as tick } from "node:timers/promises";
import { Agent, AgentContext, ModelRegistry, userMessage } from "agentfold";
import { parallel } from "agentfold/workflow";
import { claudeEvents, textBlock } from "../support/ai-sdk.mjs";
import { collect } from "../support/events.mjs";
import { modelFor, textReply } from "../support/openai.mjs";
import { stubProvider } from "../support/provider.mjs";
import { asTool, callOf, scripted, using } from "../support/runs.mjs";
import { sseResponse } from "../support/sse.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { deferred, never } from "../support/waiting.mjs";

const delegating = callOf("helper", { input: "Go" });

function meter() {
  const reports = [];
  const onUsage = (report) => reports.push(report);
  return { onUsage, reports, inputs: () => reports.map(({ usage }) => usage.input) };
}

/** Starts a reply that has reported ten tokens, and then ends as `rest` says. */
function cutClaude(rest) {
  const start = claudeEvents([textBlock("Hi")]).slice(0, 3);
  return modelFor(
    stubProvider(() => sseResponse([...start, ...rest])),
    { protocol: "anthropic" },
  );
}

test("each request is reported once across a pause, and so is a summary and an invalid output", async () => {
  const { onUsage, reports, inputs } = meter();
  const tools = [simpleTool("pay", () => "Paid", { needsApproval: true })];
  const replies = [using(1), using(2, calling("pay")), using(4), using(8, { text: "{}" })];
  const { agent } = scripted(replies, { tools, hooks: { onUsage }, output: { type: "object" } });
  const context = new AgentContext([userMessage("Old")]);
  const { pending } = await agent.run("Go", { context, fold: { atTokens: 1, keepSteps: 0 } }).result;
  const { usage } = await agent.resume(context, { decisions: { [pending[0].id]: true }, deps: "Ada" }).result;

  assert.deepEqual([inputs(), usage.input], [[1, 2, 4, 8], 15]);
  assert.equal(new Set(reports.map(({ id }) => id)).size, 4);
  assert.deepEqual([reports[3].model, reports[3].deps], ["scripted", "Ada"]);
});

test("failed attempts are reported with their cost, and the error has their sum", async () => {
  const { onUsage, reports } = meter();
  const model = { ...cutClaude([]), price: { input: 1e6, output: 0 } };
  const run = new Agent({ model, hooks: { onUsage }, retry: { initialMs: 0 } }).run("Go");
  const { usage } = await run.result.catch((error) => error);
  assert.deepEqual(
    reports.map((report) => report.usage.cost),
    [10, 10, 10],
  );
  assert.deepEqual([usage.input, usage.cost], [30, 30]);
});

test("a request that reported nothing is not reported", async () => {
  await scripted(["Hi"], { hooks: { onUsage: assert.fail } }).agent.run("Go").result;
});

test("an error's usage is summed across pauses, and is nothing for a run that never began", async () => {
  const tools = [simpleTool("pay", () => "Paid", { needsApproval: true })];
  const { agent } = scripted([using(5, calling("pay")), { error: { status: 400 } }], { tools });
  const { context, pending } = await agent.run("Go").result;
  const usageOf = (run) => run.result.catch((error) => error.usage.input);

  assert.equal(await usageOf(agent.resume(context, { decisions: { [pending[0].id]: true } })), 5);
  assert.equal(await usageOf(agent.run("Go", { context, hooks: { beforeRun: assert.fail } })), 0);
  assert.equal(await usageOf(agent.run("Go", { context, maxSteps: 0 })), 0);
});

test("a request that an abort cuts is reported, and the result waits for the hook", async () => {
  const inputs = [];
  async function onUsage({ usage, signal }) {
    await tick();
    inputs.push([usage.input, signal.aborted]);
  }
  const context = new AgentContext();
  const run = new Agent({ model: cutClaude([never()]), hooks: { onUsage } }).run("Go", { context });
  await collect(run, ({ type }) => {
    if (type !== "text_delta") return;
    run.abort();
    context.add(userMessage("The context is free at once."));
  });
  assert.deepEqual([inputs, (await run.result).usage.input, context.usage.input], [[[10, false]], 10, 10]);
});

test("an abort during the hook cuts neither it nor the next one", async () => {
  const { onUsage, inputs } = meter();
  const abort = { onUsage: () => run.abort() ?? tick() };
  const run = scripted([using(3)], { hooks: [abort, { onUsage }] }).agent.run("Go");
  await run.result;
  assert.deepEqual(inputs(), [3]);
});

test("children are reported to their parents, and a function that they share is called once", async () => {
  const [shared, own] = [meter(), meter()];
  const child = scripted([using(2)], {
    hooks: [{ onUsage: shared.onUsage }, { onUsage: own.onUsage }],
  }).agent;
  const options = { tools: [asTool(child)], hooks: { onUsage: shared.onUsage } };
  await scripted([using(1, delegating), using(4)], options).agent.run("Go").result;
  assert.deepEqual([shared.inputs(), own.inputs()], [[1, 2, 4], [2]]);
  assert.equal(shared.reports[1].id, own.reports[0].id);
});

test("two objects of one class are two meters", async () => {
  class Counter {
    #total = 0;
    onUsage({ usage }) {
      this.#total += usage.input;
    }
    get total() {
      return this.#total;
    }
  }
  const counters = [new Counter(), new Counter()];
  await scripted([using(3)], { hooks: counters }).agent.run("Go").result;
  assert.deepEqual(
    counters.map(({ total }) => total),
    [3, 3],
  );
});

test("a workflow's run takes onUsage, and no other hook", async () => {
  const { onUsage, inputs } = meter();
  const workflow = parallel({ a: scripted([using(1)]).agent, b: scripted([using(2)]).agent });
  await workflow.run("Go", { hooks: { onUsage } }).result;
  assert.deepEqual(inputs().sort(), [1, 2]);
  await assert.rejects(workflow.run("Go", { hooks: { beforeTool() {} } }).result, {
    message: /only onUsage/,
  });
});

test("a throw fails the run before its tools and its next request, and other meters are still called", async () => {
  const { onUsage, inputs } = meter();
  const overdrawn = { onUsage: () => tick().then(() => Promise.reject(new Error("No credit"))) };
  const options = { tools: [simpleTool("pay", assert.fail)], hooks: [overdrawn, { onUsage }] };
  const { agent, requests } = scripted([using(1, calling("pay"))], options);
  const { code, message, usage } = await agent.run("Go").result.catch((error) => error);
  assert.deepEqual([code, message, usage.input], ["hook_failed", "onUsage threw: No credit", 1]);
  assert.deepEqual([requests.length, inputs()], [1, [1]]);
});

test("a throw about a child's request fails the parent, and stops the retries", async () => {
  const model = cutClaude([]);
  const inputs = [];
  const onUsage = ({ usage }) => inputs.push(usage.input) > 1 && assert.fail("No credit");
  const tools = [asTool(new Agent({ model, retry: { initialMs: 0 } }))];
  const run = scripted([using(1, delegating)], { tools, hooks: { onUsage } }).agent.run("Go");
  await assert.rejects(run.result, { code: "hook_failed" });
  assert.deepEqual(inputs, [1, 10]);
});

test("a hook that never returns fails the run at the tools' time limit", async () => {
  const { agent } = scripted([using(1)], { hooks: { onUsage: never }, timeouts: { toolMs: 10 } });
  await assert.rejects(agent.run("Go").result, { code: "timeout", message: /onUsage/ });
});

test("models share their limits if they describe one model and one account", async () => {
  async function overlaps(makeModel, change, shared) {
    const released = deferred();
    const provider = stubProvider(() => released.promise.then(() => textReply("Hi")));
    const base = () => modelFor(provider, { apiKey: "key-1", limits: { concurrency: 1 }, ...shared });
    const runs = [base(), { ...base(), ...change }].map(
      (config) => new Agent(makeModel(config)).run("Go").result,
    );
    await tick();
    const { length } = provider.requests;
    released.resolve();
    await Promise.all(runs);
    return length === 2;
  }
  const inline = (model) => ({ model });
  const registered = (config) => ({ model: "mock", models: new ModelRegistry().register(config) });

  assert.equal(await overlaps(inline, {}), false);
  assert.equal(await overlaps(registered, {}), false);
  assert.equal(await overlaps(inline, { headers: { "x-request-id": "7" } }), false);
  assert.equal(await overlaps(inline, {}, { apiKey: () => "key-1" }), false);
  assert.equal(await overlaps(inline, { apiKey: () => "key-2" }, { apiKey: () => "key-1" }), true);
  for (const change of [
    { apiKey: "key-2" },
    { id: "other" },
    { model: "other" },
    { baseURL: "https://b.test" },
  ]) {
    assert.equal(await overlaps(inline, change), true, JSON.stringify(change));
  }
});

test("adapters with one id share their limits only if they have the same functions", async (t) => {
  const start = (chat) => new Agent({ model: { id: "one", chat, limits: { concurrency: 1 } } }).run("Go");
  const [first, second] = [t.mock.fn(never), t.mock.fn(never)];
  const runs = [first, first, second].map(start);
  await tick();
  assert.deepEqual([first.mock.callCount(), second.mock.callCount()], [1, 1]);
  for (const run of runs) run.abort();
});
