import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { Agent, AgentContext, userMessage } from "agentfold";
import { memoryStore } from "agentfold/stores";
import { fileStore } from "agentfold/stores/file";
import { testModel } from "agentfold/testing";
import { parallel } from "agentfold/workflow";
import { startBank } from "../support/bank.mjs";
import { temporaryDirectory } from "../support/directory.mjs";
import { approveAll, payingAgent } from "../support/payments.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { deferred, never } from "../support/waiting.mjs";

test("a process that is killed inside a tool does not pay again", async (t) => {
  const directory = await temporaryDirectory(t);
  const bank = await startBank(t, { isSlow: true });
  const child = fork(new URL("fixtures/paying-process.mjs", import.meta.url), [directory, bank.url]);
  t.after(() => child.kill("SIGKILL"));
  const open = () => AgentContext.open(fileStore(directory), "rent");
  await bank.reached;
  assert.equal((await open()).interrupted, false);

  child.kill("SIGKILL");
  await once(child, "exit");
  const context = await open();
  assert.equal(context.interrupted, true);
  assert.match(await approveAll(payingAgent(bank.url), context), /unknown/);
  assert.equal(bank.payments.length, 1);
  assert.deepEqual((await open()).toJSON(), context.toJSON());
});

test("save stores what add, restore and merge did", async () => {
  const store = memoryStore();
  const context = await AgentContext.open(store, "a");
  const stored = async () => (await AgentContext.open(store, "a")).messages.map(({ content }) => content);
  context.add(userMessage("one"));
  const start = context.snapshot();
  const fork = context.fork();
  context.add(userMessage("two"));
  assert.deepEqual(await stored(), []);
  await context.save();
  assert.deepEqual(await stored(), ["one", "two"]);

  context.restore(start);
  await context.save();
  assert.deepEqual(await stored(), ["one"]);

  fork.add(userMessage("three"));
  await assert.rejects(fork.save(), { code: "invalid_input" });
  context.merge(fork);
  await context.save();
  assert.deepEqual(await stored(), ["one", "three"]);
});

test("a run's input and its start are one append, and deltas are not stored", async () => {
  const inner = memoryStore();
  const appends = [];
  const append = (id, position, records) => {
    appends.push(records.map((record) => JSON.parse(record).kind));
    return inner.append(id, position, records);
  };
  const context = await AgentContext.open({ ...inner, append }, "a");
  await new Agent({ model: testModel([{ text: "Hello." }]) }).run("Hi.", { context }).result;
  assert.deepEqual(appends[0], ["message", "run_start"]);
  assert.deepEqual(appends.slice(1).flat(), ["message", "run_end"]);
});

test("a tool does not run if its start cannot be stored, and the lock is freed", async () => {
  const inner = memoryStore();
  const full = new Error("The disk is full.");
  const append = async (id, position, records) => {
    if (records.some((record) => JSON.parse(record).kind === "call_start")) throw full;
    return inner.append(id, position, records);
  };
  let runs = 0;
  const tools = [simpleTool("send", () => ++runs)];
  const context = await AgentContext.open({ ...inner, append }, "a");
  const run = new Agent({ model: testModel([calling("send")]), tools }).run("Go.", { context });
  await assert.rejects(run.result, { code: "store", cause: full });
  assert.equal(runs, 0);
  assert.deepEqual(context.messages, (await AgentContext.open(inner, "a")).messages);
  assert.equal(typeof (await inner.lock("a")), "function");
});

test("an aborted run is stored as ended", async () => {
  const store = memoryStore();
  const started = deferred();
  const hang = simpleTool("hang", () => {
    started.resolve();
    return never();
  });
  const context = await AgentContext.open(store, "a");
  const run = new Agent({ model: testModel([calling("hang")]), tools: [hang] }).run("Go.", { context });
  await started.promise;
  run.abort();
  assert.equal((await run.result).status, "aborted");
  const reopened = await AgentContext.open(store, "a");
  assert.equal(reopened.interrupted, false);
  assert.deepEqual(reopened.messages, context.messages);
});

test("a damaged or newer record is named, and left as it is", async () => {
  for (const [record, message] of [
    ['{"version":1,"id":', /stored record \[0\]/],
    ['{"version":2}', /newer agentfold/],
  ]) {
    const store = memoryStore();
    await store.append("a", 0, [record]);
    await assert.rejects(AgentContext.open(store, "a"), { code: "store", message });
    assert.deepEqual(await store.load("a"), [record]);
  }
});

/** Runs `start` until `crash` is called, and gives a store that holds what a crash there would leave. */
async function crashed(store, start) {
  const reached = deferred();
  const run = start(await AgentContext.open(store, "a"), () => {
    setImmediate(reached.resolve);
    return never();
  });
  await Promise.race([reached.promise, run.result]);
  const left = memoryStore();
  await left.append("a", 0, await store.load("a"));
  run.abort();
  return left;
}

test("a workflow function that crashes each time ends in one error, even beside a paused step", async () => {
  const tools = [simpleTool("send", () => "sent", { needsApproval: true })];
  const asking = new Agent({ model: testModel([calling("send")]), tools });
  let store = await crashed(memoryStore(), (context, crash) =>
    parallel({ asking, crash }).run("Go.", { context }),
  );
  const resume = (context, crash) => parallel({ asking, crash }).resume(context);
  for (let resumes = 0; resumes < 3; resumes++) store = await crashed(store, resume);
  await assert.rejects(crashed(store, resume), { code: "limit_exceeded" });
});

test("two that open a crashed run at once both see it as interrupted", async () => {
  const store = await crashed(memoryStore(), (context, crash) => parallel({ crash }).run("Go.", { context }));
  const [first, second] = await Promise.all([AgentContext.open(store, "a"), AgentContext.open(store, "a")]);
  assert.deepEqual([first.interrupted, second.interrupted], [true, true]);
});

test("a run that ends while its conversation is being opened is not taken for a crashed one", async () => {
  const [store, started, finished] = [memoryStore(), deferred(), deferred()];
  const tools = [simpleTool("slow", () => started.resolve() ?? finished.promise)];
  const agent = new Agent({ model: testModel([calling("slow"), { text: "Done." }]), tools });
  const run = agent.run("Go.", { context: await AgentContext.open(store, "a") });
  await started.promise;

  async function lock(id) {
    finished.resolve("Slow.");
    await run.result;
    return store.lock(id);
  }
  const opened = await AgentContext.open({ ...store, lock }, "a");
  assert.deepEqual([opened.interrupted, opened.messages.at(-1).content], [false, "Done."]);
});
