import assert from "node:assert/strict";
import { test } from "node:test";
import { AgentContext, userMessage } from "agentfold";
import { memory } from "../support/wasm-memory.mjs";

const MESSAGES = 100_000;

const bytesInUse = () => memory.buffer.byteLength + process.memoryUsage().heapUsed;

function longContext() {
  const context = new AgentContext();
  for (let index = 0; index < MESSAGES; index++) context.add(userMessage(`Message ${index}`));
  return context;
}

// Memory never shrinks, and free room would hide the growth. So this test comes first.
test("1,000 forks of a context of 100,000 messages add under 50 MB", () => {
  const context = longContext();
  const before = bytesInUse();
  const forks = Array.from({ length: 1000 }, () => context.fork());
  for (const fork of forks) fork.add(userMessage("Mine"));
  const added = bytesInUse() - before;

  assert.ok(added < 50e6, `The forks added ${added} bytes.`);
  assert.equal(forks.at(-1).messages.length, MESSAGES + 1);
});

test("a history of 100,000 messages is saved, loaded, merged and freed without overflowing the stack", () => {
  const context = longContext();
  const loaded = AgentContext.fromJSON(context.toJSON());
  const merged = new AgentContext();
  merged.merge(loaded);
  context[Symbol.dispose]();
  loaded[Symbol.dispose]();

  assert.equal(merged.nodes().length, MESSAGES);
});
