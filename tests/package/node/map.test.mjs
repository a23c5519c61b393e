import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as tick } from "node:timers/promises";
import { Agent, AgentContext } from "agentfold";
import { testModel } from "agentfold/testing";
import { loop, map, parallel, sequence } from "agentfold/workflow";
import { ownStore } from "../support/endpoint.mjs";
import { collect, ofType } from "../support/events.mjs";
import { callOf, reopened } from "../support/runs.mjs";
import { deciding } from "../support/scripts.mjs";
import { payTool, simpleTool } from "../support/tools.mjs";
import { aborted, deferred, never } from "../support/waiting.mjs";

const COLLECT = { onError: "collect" };
const outputOf = async (run) => (await run.result).output;
const numbers = (length) => Array.from({ length }, (_, index) => index);
const fail = (message) => () => Promise.reject(new Error(message));

/** An agent that repeats its input for 10 tokens. */
function echoing(options) {
  const inputs = [];
  async function chat({ messages }) {
    inputs.push(messages.at(-1).content);
    return { content: messages.at(-1).content, usage: { input: 10 } };
  }
  return { agent: new Agent({ model: { chat }, ...options }), inputs };
}

test("outputs keep the items' order, and no more items are at work than concurrency allows", async () => {
  for (const [options, toolOptions, expected] of [
    [undefined, {}, 4],
    [{ concurrency: 2 }, {}, 2],
    [{ concurrency: Infinity }, {}, 9],
    [{ concurrency: 2 }, { serial: true }, 1],
  ]) {
    let [atWork, most] = [0, 0];
    async function execute({ number }) {
      most = Math.max(most, ++atWork);
      for (let turns = 9 - number; turns > 0; turns--) await tick();
      atWork--;
      return number;
    }
    const items = numbers(9).map((number) => ({ number }));
    const output = await outputOf(map(simpleTool("work", execute, toolOptions), options).run(items));
    assert.deepEqual([output, most], [numbers(9), expected]);
  }
});

test("an empty list gives an empty list, and anything but a list is refused", async () => {
  const workflow = map(() => assert.fail());
  assert.deepEqual(await outputOf(workflow.run([])), []);
  for (const input of ["[1]", { length: 1 }, null]) {
    await assert.rejects(workflow.run(input).result, {
      code: "invalid_input",
      message: /map needs an array/,
    });
  }
});

test("wrong options are refused at once", () => {
  for (const [options, message] of [
    [{ concurrency: 0 }, /options.concurrency must be a whole number/],
    [{ onError: "skip" }, /options.onError must be one of: fail, collect/],
    [{ limit: 2 }, /no field "limit"/],
  ]) {
    assert.throws(() => map(String, options), { code: "invalid_config", message });
  }
});

test("a step's name has the numbers of its items", async () => {
  const double = (number) => number * 2;
  const namesIn = async (run) => ofType(await collect(run), "child").map(({ name }) => name);
  const names = await namesIn(map(map(double)).run([[1], [2, 3]]));
  assert.deepEqual(names.sort(), ["double #1 #1", "double #2 #1", "double #2 #2"]);
  assert.deepEqual(await namesIn(map((item) => item).run([1])), ["#1"]);
});

test("a failing item aborts the others and starts no more, and a resume repeats no finished item", async () => {
  const [seen, signal] = [[], deferred()];
  let isMended = false;
  async function work(item, context) {
    seen.push(item);
    if (isMended || item === 0) return item;
    if (item === 2) throw new Error("Down");
    signal.resolve(context.signal);
    return never();
  }
  const workflow = map(work, { concurrency: 2 });
  const context = new AgentContext();
  const run = workflow.run(numbers(4), { context });
  await assert.rejects(run.result, { code: "hook_failed", message: 'step "work #3": it threw: Down' });
  await aborted(await signal.promise);

  isMended = true;
  assert.deepEqual(await outputOf(workflow.resume(reopened(context))), numbers(4));
  assert.deepEqual(seen, [0, 1, 2, 1, 2, 3]);
});

test("items report usage, and none starts once the budget is spent", async () => {
  const { agent, inputs } = echoing();
  const [reports, started] = [[], []];
  const note = (item) => started.push(item) && item;
  const workflow = map(sequence(note, agent), { concurrency: 1, ...COLLECT });
  const hooks = { onUsage: ({ usage }) => void reports.push(usage.input) };
  const { status, usage, context } = await workflow.run([..."abcde"], { budget: { tokens: 15 }, hooks })
    .result;
  assert.deepEqual([status, usage.input, reports, started], ["budget_exceeded", 20, [10, 10], [..."abc"]]);

  assert.equal((await outputOf(workflow.resume(context))).length, 5);
  assert.deepEqual(inputs, [..."abcde"]);
});

test("an item has the list's labels and not its neighbours', and the output has them all", async () => {
  const labelling = simpleTool("read", ({ label }, context) => context.label(label));
  const scopesOf = (_, { scopes }) => scopes;
  const workflow = sequence(map(sequence(labelling, scopesOf), { concurrency: 1 }), (items, { scopes }) => ({
    items,
    scopes,
  }));
  const output = await outputOf(workflow.run([{ label: "a" }, { label: "b" }], { scope: "list" }));
  assert.deepEqual(output.items.map(String), ["list,a", "list,b"]);
  assert.deepEqual(output.scopes, ["list", "a", "b"]);
});

test("all the items' approvals come at once, and answering one writes nothing for the others", async () => {
  const { pay, payments } = payTool();
  const workflow = map(pay, { concurrency: 1, ...COLLECT });
  async function recordsForOneApproval(length) {
    const { context, pending } = await workflow.run(numbers(length).map((amount) => ({ amount }))).result;
    assert.equal(pending.length, length);
    const before = context.toJSON().records.length;
    const after = await workflow.resume(context, { decisions: { [pending[1].id]: true } }).result;
    assert.deepEqual(after.pending, pending.toSpliced(1, 1));
    return { context, written: context.toJSON().records.length - before };
  }
  const [few, many] = [await recordsForOneApproval(3), await recordsForOneApproval(30)];
  assert.equal(many.written, few.written);

  const output = await outputOf(workflow.resume(few.context, deciding(few.context, false)));
  const denied = (number) => ({
    code: "tool_failed",
    message: `step "pay #${number}": This call was denied.`,
  });
  assert.deepEqual(output, [
    { ok: false, error: denied(1) },
    { ok: true, value: "Sent 1." },
    { ok: false, error: denied(3) },
  ]);
  assert.deepEqual(payments, [{ amount: 1 }, { amount: 1 }]);
});

test("a denial fails the map only once the calls that were approved with it have run", async () => {
  const { pay, payments } = payTool();
  const workflow = parallel({
    list: map(pay, { concurrency: 2 }),
    other: sequence(() => ({ amount: 9 }), pay),
  });
  const { context, pending } = await workflow.run(numbers(4).map((amount) => ({ amount }))).result;
  const decisions = Object.fromEntries(pending.map(({ id, args }) => [id, args.amount !== 1]));
  const denial = { code: "tool_failed", message: 'step "list #2": This call was denied.' };
  await assert.rejects(workflow.resume(context, { decisions }).result, denial);
  assert.deepEqual(payments.map(({ amount }) => amount).sort(), [0, 2, 3, 9]);

  const again = await workflow.resume(context).result;
  assert.deepEqual(
    again.pending.map(({ args }) => args),
    [{ amount: 1 }],
  );
});

test("a collected error is an output, so it has no URL, and a blocked item does not block the run", async () => {
  const [{ error }] = await outputOf(
    map(fail("No reply from https://db.test/?key=secret"), COLLECT).run([1]),
  );
  assert.equal(error.message, 'step "#1": it threw: No reply from [URL]');

  const { agent } = echoing({ hooks: { beforeRun: () => ({ block: "No." }) } });
  const { output, context } = await sequence((text) => [text], map(agent, COLLECT)).run("Hi").result;
  assert.deepEqual([output[0].error.code, context.ending], ["invalid_input", { status: "completed" }]);
});

test("a collected error has the labels of all that its item saw, also after a resume", async () => {
  const secret = simpleTool("secret", () => ({ name: "Ada" }), { scope: "pii" });
  let leaks = 0;
  const leak = simpleTool("leak", () => fail(`No account for Ada, try ${++leaks}`)(), { scope: "pii" });
  const until = ({ name }) => fail(name)();
  for (const step of [leak, loop(secret, { until, maxRounds: 1 }), sequence(() => [{}], map(leak))]) {
    const { agent, inputs } = echoing();
    const workflow = sequence(map(step, COLLECT), agent);
    const context = new AgentContext();
    const run = workflow.run([{}], { context });
    await assert.rejects(run.result, { code: "scope_violation" });
    await assert.rejects(workflow.resume(reopened(context)).result, { code: "scope_violation" });
    assert.deepEqual(inputs, []);
  }
  assert.equal(leaks, 2);
});

test("a collected failure ends what else its item had begun, so that no approval is left over", async () => {
  const { pay } = payTool();
  const workflow = map(map(pay, { concurrency: 1 }), COLLECT);
  const { context, pending } = await workflow.run([[{ list: 1 }, { list: 1 }], [{ list: 2 }]]).result;
  const first = pending.find(({ args }) => args.list === 1);
  const after = await workflow.resume(reopened(context), { decisions: { [first.id]: false } }).result;
  assert.deepEqual(
    after.pending.map(({ args }) => args),
    [{ list: 2 }],
  );

  const events = await collect(map(parallel({ stuck: never, failing: fail("Down") }), COLLECT).run([1]));
  assert.equal(events.find(({ name }) => name === "stuck #1").event.result.status, "aborted");
});

test("an agent's failure and its limit of steps are collected", async () => {
  const idle = simpleTool("idle", () => "");
  const refused = new Agent({ model: { chat: () => Promise.reject({ code: "auth", message: "No" }) } });
  const endless = new Agent({ model: testModel([callOf("idle")]), tools: [idle], maxSteps: 1 });
  const output = await outputOf(
    parallel({ refused: map(refused, COLLECT), endless: map(endless, COLLECT) }).run([1]),
  );
  assert.deepEqual([output.refused[0].error.code, output.endless[0].error.code], ["auth", "limit_exceeded"]);
});

test("a failure of the store or of the run's onUsage, and an abort, are not collected", async () => {
  const store = ownStore();
  const context = await AgentContext.open(store, "a");
  const breakStore = () => {
    store.logs.set("a", []);
  };
  await assert.rejects(map(breakStore, COLLECT).run([1, 2], { context }).result, { code: "context_busy" });

  const { agent, inputs } = echoing();
  const billed = map(agent, { concurrency: 1, ...COLLECT }).run([1, 2], {
    hooks: { onUsage: fail("No credit") },
  });
  await assert.rejects(billed.result, { code: "hook_failed", message: /No credit/ });
  assert.deepEqual(inputs, ["1"]);

  const stop = new AbortController();
  const stopped = map(() => stop.abort(), COLLECT).run([1], { signal: stop.signal });
  assert.equal((await stopped.result).status, "aborted");
});

test("after a crash at any write, no call is made twice, and every item gets its outcome", async () => {
  async function runToEnd(records) {
    const [store, logs, calls] = [ownStore(), [], []];
    if (records) store.logs.set("a", records);
    const append = async (...args) => (await store.append(...args)) && logs.push(store.logs.get("a")) > 0;
    function execute({ number }, { callId }) {
      calls.push({ number, callId });
      return number === 2 ? fail("Declined")() : number;
    }
    const pay = simpleTool("pay", execute, { needsApproval: ({ number }) => number === 1 });
    const workflow = map(
      sequence((number) => ({ number }), pay),
      { concurrency: 2, ...COLLECT },
    );
    const context = await AgentContext.open({ ...store, append }, "a");
    let result = await (records ? workflow.resume(context) : workflow.run(numbers(4), { context })).result;
    while (result.status === "paused") result = await workflow.resume(context, deciding(context)).result;
    return { logs, calls, output: result.output };
  }

  const whole = await runToEnd();
  let unknownOutcomes = 0;
  const lastLog = whole.logs.at(-1);
  for (const log of whole.logs) {
    const started = log.map((text) => JSON.parse(text)).filter(({ kind }) => kind === "call_start");
    const begun = whole.calls.filter((call) => started.some(({ callId }) => callId === call.callId));
    const { calls, output } = await runToEnd(log);
    const called = [...begun, ...calls].map(({ number }) => number);
    assert.deepEqual(called.sort(), numbers(4), `after ${log.length} of ${lastLog.length} records`);
    for (const [index, outcome] of output.entries()) {
      if (/outcome is unknown/.test(outcome.error?.message)) unknownOutcomes++;
      else assert.deepEqual(outcome, whole.output[index]);
    }
  }
  assert.ok(unknownOutcomes >= 4);
});
