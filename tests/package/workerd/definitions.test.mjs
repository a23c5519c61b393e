import assert from "node:assert/strict";
import { test } from "node:test";
import { startWorker } from "../support/workerd.mjs";

test("a definition maps a tool, while one that never waits ends at its time limit beside it", async (t) => {
  const { origin } = await startWorker(t, new URL("fixtures/definitions.mjs", import.meta.url));
  const run = async (body) => (await fetch(origin, { method: "POST", body: JSON.stringify(body) })).json();

  const doubling = { type: "map", step: { type: "tool", tool: "double", args: { number: "{{input}}" } } };
  const until = { left: "{{output}}", op: "isEmpty" };
  const endless = { type: "loop", maxRounds: 1e9, until, step: { type: "value", value: 1 } };
  const outcomes = await Promise.all([run({ step: endless, runMs: 20 }), run({ step: doubling })]);
  assert.deepEqual(outcomes, ["timeout", [2, 4, 6]]);
});
