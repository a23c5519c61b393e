// The core really runs out of memory here, in a process whose Wasm memory is capped.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { runProgram } from "../support/program.mjs";

const OPTIONS = ["--wasm-max-mem-pages=256", "--expose-gc"];

async function program() {
  const { setTimeout: delay } = await import("node:timers/promises");
  const { Agent, AgentContext, userMessage } = await import("agentfold");
  const { memoryStore } = await import("agentfold/stores");
  const { testModel } = await import("agentfold/testing");
  const { deltaEvent, modelFor } = await import("./support/openai.mjs");
  const { sseResponse } = await import("./support/sse.mjs");
  const { calling, simpleTool } = await import("./support/tools.mjs");
  const { deferred, never, within } = await import("./support/waiting.mjs");

  /** For each instance of the core, how often one of its exports was looked up. */
  const lookUps = [];
  const memories = [];
  const { Instance } = WebAssembly;
  WebAssembly.Instance = class {
    constructor(module, imports) {
      const { exports } = new Instance(module, imports);
      const index = lookUps.push(0) - 1;
      memories.push(new WeakRef(exports.memory));
      function get(_target, name) {
        lookUps[index]++;
        return exports[name];
      }
      this.exports = new Proxy({}, { get });
    }
  };

  const store = memoryStore();
  const signals = [];
  const allWait = deferred();
  function hang(signal) {
    if (signals.push(signal) === 3) allWait.resolve();
    return never();
  }
  const tools = [simpleTool("pay", (_args, { signal }) => hang(signal))];
  const paying = new Agent({ model: testModel([calling("pay"), { text: "Resumed" }]), tools });
  const codeOf = (promise) => promise.catch((error) => error.code);

  const unstored = new AgentContext([userMessage("Lost")]);

  /** In a function of its own, so that all which it makes can be collected. */
  async function crash() {
    const stalled = modelFor({ fetch: (_url, { signal }) => hang(signal) });
    const saving = await AgentContext.open({ ...store, append: never }, "b");
    saving.add(userMessage("Unsaved"));
    const live = [
      saving.save(),
      paying.run("Pay", { context: await AgentContext.open(store, "a") }).result,
      new Agent({ model: stalled }).run("Go").result,
      new Agent({ model: { embed: (_texts, { signal }) => hang(signal) } }).embed(["a"]),
      new Agent({ model: stalled, hooks: { beforeRun: never } }).run("Go").result,
    ].map(codeOf);
    await allWait.promise;

    const flood = () => sseResponse(Array(30).fill(deltaEvent({ content: "x".repeat(1 << 20) })));
    const greedy = codeOf(new Agent({ model: modelFor({ fetch: flood }) }).run("Go").result);
    return { codes: await within(Promise.all([greedy, ...live]), "the runs to fail") };
  }

  const seen = await crash();
  const [lookUpsAtTrap] = lookUps;
  for (let round = 0; round < 3; round++) {
    globalThis.gc();
    await delay(10);
  }
  seen.isMemoryKept = memories[0].deref() !== undefined || process.memoryUsage().external > 12 << 20;
  seen.lost = await codeOf(Promise.resolve().then(() => unstored.messages));
  seen.isLockFree = (await store.lock("b")) !== undefined;
  const reopened = await AgentContext.open(store, "a");
  const { interrupted } = reopened;
  const { text } = await paying.resume(reopened).result;
  const fresh = (await new Agent({ model: testModel([{ text: "New" }]) }).run("Go").result).text;
  seen.lateLookUps = lookUps[0] - lookUpsAtTrap;
  seen.instances = lookUps.length;
  const aborted = signals.map((signal) => signal.aborted);
  console.log(JSON.stringify({ ...seen, aborted, interrupted, text, fresh, messages: reopened.messages }));
}

let seen;
before(async () => {
  seen = JSON.parse((await runProgram(program, undefined, OPTIONS)).stdout);
});

test("every live run fails with internal, whatever it waits for", () => {
  assert.deepEqual(seen.codes, Array(6).fill("internal"));
});

test("their tools, requests and adapters are signalled", () => {
  assert.deepEqual(seen.aborted, [true, true, true]);
});

test("a context that was only in memory says that it is lost", () => {
  assert.equal(seen.lost, "internal");
});

test("such a context does not keep the old instance's memory alive", () => {
  assert.equal(seen.isMemoryKept, false);
});

test("a save that was under way releases its lock", () => {
  assert.equal(seen.isLockFree, true);
});

test("no finalizer enters the instance that trapped", () => {
  assert.equal(seen.lateLookUps, 0);
});

test("a new agent works, on a new instance", () => {
  assert.equal(seen.instances, 2);
  assert.equal(seen.fresh, "New");
});

test("a stored conversation reopens, and an old agent resumes it without running its tool again", () => {
  assert.equal(seen.interrupted, true);
  assert.match(seen.messages[2].content, /outcome is unknown/);
  assert.equal(seen.text, "Resumed");
});
