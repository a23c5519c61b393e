import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as tick } from "node:timers/promises";
import { Agent, AgentContext, userMessage } from "agentfold";
import { memoryStore } from "agentfold/stores";
import { collect, collectFailure, ofType, typesOf } from "../support/events.mjs";
import { failure, finish, PIXEL, providerCall, providerModel } from "../support/provider-tools.mjs";
import { asTool, callOf, contentsOf, scripted, streaming } from "../support/runs.mjs";
import { deciding, scriptAgent } from "../support/scripts.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { deferred, never } from "../support/waiting.mjs";

/** A store whose writes take a turn of the event loop, so that a watcher can come between a record and its event. */
function slowStore() {
  const store = memoryStore();
  return { ...store, append: (...args) => tick().then(() => store.append(...args)) };
}

/** The events that the history can tell, by the names of the children that they are from. */
function byLane(events) {
  const lanes = {};
  for (let event of events) {
    let lane = "top";
    for (; event.type === "child"; event = event.event) lane += `/${event.name}`;
    if (event.type === "tool_progress" || event.type === "tool_args_delta") continue;
    lanes[lane] = [...(lanes[lane] ?? []), event.result?.context ? { ...event.result, context: 0 } : event];
  }
  return lanes;
}

/** Checks that each watcher gets the run's own events, and gives the run's result. */
async function watchAtEveryMoment(run) {
  const watchers = [];
  const watch = () => watchers.push(collect(run.watch()));
  let isOver = false;
  const own = collect(run, watch).finally(() => {
    isOver = true;
  });
  while (!isOver) await tick(watch());
  watch();
  for (const events of await Promise.all(watchers)) assert.deepEqual(byLane(events), byLane(await own));
  return run.result;
}

test("a watcher that joins at any moment gets what the run's own reader gets", async () => {
  async function look(_, { cite, progress }) {
    cite({ id: "page" });
    progress("Looking");
    await tick();
    return { found: 1 };
  }
  const tools = [simpleTool("look", look), simpleTool("pay", () => "Paid", { needsApproval: true })];
  const childHooks = { afterRun: () => tick(), beforeRun() {} };
  const child = scripted([callOf("look"), "Found", callOf("pay"), "Paid"], {
    tools,
    hooks: childHooks,
  }).agent;
  const delegate = callOf("helper", { input: "Go" });
  const replies = [
    { reasoning: "Hm", text: "So", ...calling("look"), usage: { input: 3 } },
    delegate,
    delegate,
    "Done.",
  ];
  const hooks = { beforeStep: ({ step }) => tick({ sources: [{ id: `step ${step}` }] }) };
  const { agent } = scripted(replies, { tools: [...tools, asTool(child)], hooks });
  const context = await AgentContext.open(slowStore(), "a");

  const { pending } = await watchAtEveryMoment(agent.run("Go", { context }));
  const { text } = await watchAtEveryMoment(agent.resume(context, { decisions: { [pending[0].id]: true } }));
  assert.equal(text, "Done.");
});

test("a watcher gets a script's calls, and can tell a text from the JSON in it", async () => {
  const tools = [simpleTool("look", () => tick("42")), simpleTool("pay", () => 42, { needsApproval: true })];
  const agent = scriptAgent(tools);
  const context = await AgentContext.open(slowStore(), "a");
  await watchAtEveryMoment(
    agent.run("await tools.look(); await tools.pay(); await tools.pay()", { context }),
  );
  const { status } = await watchAtEveryMoment(agent.resume(context, deciding(context)));
  assert.equal(status, "paused");
});

test("the current step's deltas come joined, and partial values go on from them", async () => {
  const held = deferred();
  const model = streaming('{"a":["', "b", "c", held.promise, 'd"]}');
  const run = new Agent({ model, output: { type: "object" }, partials: true }).run("Go");
  const own = collect(run);
  await tick();
  const seen = [];
  await collect(run.watch(), ({ type, content, partial }) => {
    if (type === "text_delta") held.resolve(seen.push([content, structuredClone(partial)]));
  });
  assert.deepEqual(seen, [
    ['{"a":["bc', { a: ["bc"] }],
    ['d"]}', { a: ["bcd"] }],
  ]);
  assert.deepEqual(ofType(await own, "text_delta").at(-1).partial, { a: ["bcd"] });
});

test("a watcher gets each live call's last progress, and nothing of a failed attempt", async () => {
  const report =
    (end) =>
    (_, { progress }) =>
      [1, 2].map(progress) && end;
  const tools = [simpleTool("quick", report("Done")), simpleTool("slow", report(never()))];
  const replies = [{ text: "Lost", error: { status: 503 } }, calling("quick", "slow")];
  const run = scripted(replies, { tools }).agent.run("Go");
  for await (const { type } of run.watch()) if (type === "tool_result") break;

  const watching = collect(run.watch());
  run.abort();
  const events = await watching;
  assert.deepEqual(ofType(events, "tool_progress"), [
    { type: "tool_progress", id: "slow", name: "slow", data: 2 },
  ]);
  assert.deepEqual(ofType(events, "text_delta"), []);
});

test("leaving a watcher aborts nothing", async () => {
  const held = deferred();
  const run = new Agent({ model: streaming("a", held.promise, "b") }).run("Go");
  for await (const _ of run.watch()) break;
  held.resolve();
  assert.equal((await run.result).text, "ab");
});

test("after the end, a watcher gets that run alone, whatever became of its context", async () => {
  const { agent } = scripted(["One", "Two"], {
    hooks: { beforeRun: ({ messages }) => ({ block: messages[0].content === "Bad" && "No" }) },
  });
  const first = agent.run("Go");
  const { context } = await first.result;
  const blocked = agent.run("Bad", { context });
  await blocked.result;
  await agent.run("Again", { context }).result;

  assert.deepEqual(ofType(await collect(first.watch()), "text_delta"), [
    { type: "text_delta", content: "One" },
  ]);
  assert.deepEqual(typesOf(await collect(blocked.watch())), ["text_delta", "done"]);
  context[Symbol.dispose ?? Symbol.for("Symbol.dispose")]();
  assert.deepEqual(typesOf(await collect(first.watch())), ["done"]);
});

test("a watcher of a run that fails gets the error, and then throws it", async () => {
  const { agent } = scripted([]);
  for (const run of [agent.run("Go"), agent.run(7)]) {
    const { events, error } = await collectFailure(run.watch());
    assert.equal(events.at(-1).error, error);
    await assert.rejects(run.result, error);
  }
});

test("a subscriber hears of each change, from a run or not, until it unsubscribes", async () => {
  const context = new AgentContext();
  const heard = [];
  const unsubscribe = context.subscribe(() => heard.push(contentsOf(context).join()));
  const start = context.snapshot();
  await new Agent({ model: streaming("a", tick(), "b") }).run("Go", { context }).result;
  context.merge(context.fork());
  context.add(userMessage("More"));
  context.restore(start);
  context.merge(new AgentContext([userMessage("Other")]));
  unsubscribe();
  context.add(userMessage("Unheard"));
  assert.deepEqual(heard, ["Go", "Go,ab", "Go,ab,More", "", "Other"]);
});

test("a subscriber that throws harms neither the run nor other subscribers", async (t) => {
  const logged = t.mock.method(console, "error", () => {});
  const [context, other] = [new AgentContext(), t.mock.fn()];
  context.subscribe(assert.fail);
  context.subscribe(other);
  assert.equal((await scripted(["Hi"]).agent.run("Go", { context }).result).text, "Hi");
  assert.deepEqual([logged.mock.callCount(), other.mock.callCount()], [2, 2]);
});

test("a late watcher gets each call of the provider's in its last state, and none of a failed attempt", async () => {
  const gate = deferred();
  const search = [providerCall("s1", "running", { query: "Oslo" }), providerCall("s1", "completed")];
  const model = providerModel([
    [providerCall("lost", "running"), failure(503)],
    [...search, "Cold.", gate.promise, finish({ sources: [{ url: "https://a.test/" }], files: [PIXEL] })],
  ]);
  const run = new Agent({ model, retry: { initialMs: 0 } }).run("Go");
  const watchers = [];
  await collect(run, ({ type }) => {
    if (["text_delta", "source", "file", "done"].includes(type)) watchers.push(collect(run.watch()));
    if (type === "text_delta") gate.resolve();
  });
  assert.equal(watchers.length, 4);
  for (const events of await Promise.all(watchers)) {
    assert.deepEqual(ofType(events, "provider_tool"), [
      { type: "provider_tool", id: "s1", name: "web_search", status: "completed", args: { query: "Oslo" } },
    ]);
    assert.deepEqual([ofType(events, "source").length, ofType(events, "file").length], [1, 1]);
  }
});
