// Has a process to itself, since what other tests leave in the core's memory would count.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Agent } from "agentfold";
import { modelFor } from "../support/openai.mjs";
import { never } from "../support/waiting.mjs";
import { memory } from "../support/wasm-memory.mjs";

const RUNS = 5000;

test("a run that waits for its model holds under 9 KB of Wasm memory", async () => {
  const agent = new Agent({ model: modelFor({ fetch: never }, { limits: { concurrency: 1 } }) });
  const runs = Array.from({ length: RUNS }, () => agent.run("Why?"));
  await nextTurn();
  const bytesForEach = memory.buffer.byteLength / RUNS;
  for (const run of runs) run.abort();

  for (const run of runs) assert.equal((await run.result).status, "aborted");
  assert.ok(bytesForEach < 9000, `Each run held ${bytesForEach} bytes.`);
});
