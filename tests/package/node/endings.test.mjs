import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext, userMessage } from "agentfold";
import { memoryStore } from "agentfold/stores";
import { sequence } from "agentfold/workflow";
import { collect, typesOf } from "../support/events.mjs";
import { contentsOf, reopened, scripted, streaming } from "../support/runs.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { never } from "../support/waiting.mjs";

const tools = [simpleTool("echo", (args) => args), simpleTool("pay", () => "Paid", { needsApproval: true })];
const spending = { ...calling("echo"), usage: { input: 9 } };

/** Aborts the run at its first text. */
function stopped(run) {
  return collect(run, ({ type }) => type === "text_delta" && run.abort());
}

for (const [ending, reply, options] of [
  [{ status: "completed", finishReason: "stop" }, "Hi"],
  [
    { status: "completed", finishReason: "length" },
    { text: "H", finishReason: "length" },
  ],
  [{ status: "max_steps", finishReason: "tool_calls" }, spending, { maxSteps: 1 }],
  [{ status: "budget_exceeded", finishReason: "tool_calls" }, spending, { budget: { tokens: 1 } }],
  [{ status: "failed", code: "auth" }, { error: { status: 401, message: "The words of the provider" } }],
  [undefined, calling("pay")],
]) {
  test(`a reopened conversation and its last node tell: ${JSON.stringify(ending)}`, async () => {
    const store = memoryStore();
    const context = await AgentContext.open(store, "a");
    await scripted([reply], { tools, ...options })
      .agent.run("Go", { context })
      .result.catch(() => {});
    const again = await AgentContext.open(store, "a");
    assert.deepEqual([again.ending, again.nodes().at(-1).ending], [ending, ending]);
    assert.doesNotMatch(JSON.stringify(again), /words of the provider/);
  });
}

test("an earlier run's ending stays on its node, and a workflow has one too", async () => {
  const context = new AgentContext();
  await stopped(new Agent({ model: streaming("Hi", never()) }).run("One", { context }));
  await sequence(() => Promise.reject(new Error("Broke")))
    .run("Two", { context })
    .result.catch(() => {});
  assert.deepEqual(context.nodes()[0].ending, { status: "aborted" });
  assert.deepEqual(context.ending, { status: "failed", code: "hook_failed" });
});

test("new input after a crash ends that run as interrupted", async () => {
  const context = new AgentContext();
  const run = new Agent({ model: streaming(never()) }).run("One", { context });
  const crashed = reopened(context);
  run.abort();
  assert.equal(crashed.ending, undefined);
  crashed.add(userMessage("Two"));
  assert.deepEqual(crashed.nodes()[0].ending, { status: "interrupted" });
});

test("keepPartial keeps the text with its labels, and drops the call that was cut", async () => {
  const call = { type: "tool_call", name: "echo", args: {} };
  const model = { ...streaming(call, "So far", never()), allowScopes: ["pii"] };
  const events = await stopped(new Agent({ model, tools, keepPartial: true, scope: "pii" }).run("Go"));
  const { status, text, context } = events.at(-1).result;
  assert.deepEqual([status, text, typesOf(events).at(-2)], ["aborted", "So far", "message"]);
  assert.deepEqual(reopened(context).messages.slice(1), [
    { role: "assistant", content: "So far", scopes: ["pii"] },
  ]);
});

test("a partial reply is no answer, however often a resume fails", async () => {
  const events = await stopped(
    new Agent({ model: streaming("So far", never()), keepPartial: true }).run("Go"),
  );
  const context = reopened(events.at(-1).result.context);
  const { agent } = scripted([{ error: { status: 400 } }, "The rest"]);
  await assert.rejects(agent.resume(context).result);
  assert.equal((await agent.resume(context).result).text, "The rest");
});

test("keepPartial keeps only what was shown, of the attempt that was streaming", async () => {
  const models = [
    streaming("Lost", Promise.resolve(), { type: "wrong" }),
    streaming("Shown ", "held", never()),
  ];
  const transform = (text, controller) => text !== "held" && controller.enqueue(text);
  const hooks = { transformText: () => new TransformStream({ transform }) };
  const run = new Agent({ model: models, hooks, keepPartial: true }).run("Go");
  await collect(run, ({ content }) => content === "Shown " && run.abort());
  assert.deepEqual(contentsOf((await run.result).context), ["Go", "Shown "]);
});

test("nothing is kept without keepPartial, without text, or after a time-out", async () => {
  const context = new AgentContext();
  const start = (text, options) =>
    new Agent({ model: streaming(text, never()), ...options }).run("Go", { context });
  await stopped(start("Hi"));
  await stopped(start(" ", { keepPartial: true }));
  await assert.rejects(start("Hi", { keepPartial: true, timeouts: { runMs: 10 } }).result);
  assert.deepEqual(contentsOf(context), ["Go", "Go", "Go"]);
});
