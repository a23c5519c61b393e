// What the core keeps of agents and tools between runs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, tool } from "agentfold";
import { testModel } from "agentfold/testing";
import { memory } from "../support/wasm-memory.mjs";

function makeAgents(count, options) {
  for (let made = 0; made < count; made++) {
    const tools = ["a", "b", "c"].map((name) =>
      tool({ name, description: "x".repeat(1000), parameters: {} }),
    );
    try {
      new Agent({ model: testModel([]), tools, ...options });
    } catch (error) {
      assert.equal(error.code, "invalid_config");
    }
  }
  return memory.buffer.byteLength;
}

for (const [kind, options] of [
  ["refused", { hooks: 7 }],
  ["valid", {}],
]) {
  test(`Wasm memory levels off when each request makes a ${kind} agent with new tools`, () => {
    const levelled = makeAgents(1500, options);
    assert.ok(makeAgents(3000, options) - levelled < 500_000);
  });
}
