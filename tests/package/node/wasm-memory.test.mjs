import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Agent, AgentContext, userMessage } from "agentfold";
import { callThenRepeat, modelFor } from "../support/openai.mjs";
import { simpleTool } from "../support/tools.mjs";
import { never } from "../support/waiting.mjs";
import { memory } from "../support/wasm-memory.mjs";

const RUNS = 10_000;
const BATCH = 500;
/** Room for the allocator to settle. A leak of 64 bytes for each run exceeds it. */
const SLACK = 512 << 10;
const QUESTION = "Why? ".repeat(200);

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

/** How many bytes the core's memory grows by over all batches but the first two. */
async function growth(runOnce, afterBatch) {
  let settled;
  for (let done = 0; done < RUNS; done += BATCH) {
    if (done === 2 * BATCH) settled = memory.buffer.byteLength;
    for (let index = 0; index < BATCH; index++) await runOnce();
    await afterBatch?.();
  }
  return memory.buffer.byteLength - settled;
}

function assertLevel(bytes) {
  assert.ok(bytes <= SLACK, `The memory grew by ${bytes} bytes.`);
}

// Memory never shrinks, and free room would hide a leak. So the tests go from the least need to the most.

test("Wasm memory levels off over 10,000 runs with a tool, with no finalizer's help", async () => {
  const reply = callThenRepeat("echo");
  // Never leaves the microtask queue, so no finalizer gets a turn.
  const fetch = async (_url, init) => reply({ body: JSON.parse(Buffer.from(init.body)) });
  const agent = new Agent({ model: modelFor({ fetch }), tools: [simpleTool("echo", ({ text }) => text)] });
  assertLevel(await growth(async () => assert.equal((await agent.run(QUESTION).result).text, QUESTION)));
});

test("Wasm memory levels off over 10,000 runs that are aborted in a tool", async () => {
  const model = { chat: async () => ({ toolCalls: [{ name: "hang", args: {} }] }) };
  const hang = simpleTool("hang", (_args, { deps }) => {
    deps.abort();
    return never();
  });
  const agent = new Agent({ model, tools: [hang] });
  const runOnce = async () => {
    const controller = new AbortController();
    const { status } = await agent.run(QUESTION, { signal: controller.signal, deps: controller }).result;
    assert.equal(status, "aborted");
  };
  assertLevel(await growth(runOnce));
});

test("Wasm memory levels off over 10,000 runs that fail", async () => {
  const agent = new Agent({ model: { chat: () => Promise.reject(new Error("broken")) } });
  assertLevel(await growth(() => assert.rejects(agent.run(QUESTION).result, /broken/)));
});

test("Wasm memory levels off over 10,000 runs that are refused", async () => {
  const agent = new Agent({ model: { chat: never } });
  assertLevel(await growth(() => assert.rejects(agent.run(42).result, { code: "invalid_input" })));
});

test("contexts and snapshots that were read are freed at garbage collection", async () => {
  const agent = new Agent({ model: { chat: async () => ({ content: "Because." }) } });
  const runOnce = async () => {
    const { context } = await agent.run(QUESTION).result;
    assert.equal(context.snapshot().messages.length, 2);
  };
  const finalize = async () => {
    collectGarbage();
    await nextTurn();
    await nextTurn();
  };
  assertLevel(await growth(runOnce, finalize));
});

test("a snapshot's size does not depend on the history's", () => {
  const context = new AgentContext(Array.from({ length: 10_000 }, () => userMessage(QUESTION)));
  const before = memory.buffer.byteLength;
  const snapshots = Array.from({ length: 2000 }, (_, index) => {
    context.add(userMessage(String(index)));
    return context.snapshot();
  });

  // One pointer for each message in each snapshot would be 80 MB.
  assert.ok(memory.buffer.byteLength - before < 8 << 20);
  assert.equal(snapshots[0].messages.length, 10_001);
});
