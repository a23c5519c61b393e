// Prints the wall time of runs with one call: of a plain tool, and of scripts that make 0, 100 and 1,000 calls in turn.

import assert from "node:assert/strict";
import { Agent, tool } from "agentfold";
import { codeTool } from "agentfold/code";
import { testModel } from "agentfold/testing";
import { median } from "../median.mjs";

const WARM_UP_ROUNDS = 5;
const ROUNDS = 15;

const next = tool({
  name: "next",
  description: "Counts on",
  parameters: { count: { type: "integer", required: true } },
  execute: ({ count }) => count + 1,
});
const tools = [next, codeTool({ tools: [next] })];

async function time(call, expected) {
  const model = testModel([{ toolCalls: [call] }, { text: "Done." }]);
  const agent = new Agent({ model, tools });
  const start = performance.now();
  await agent.run("Go.").result;
  const ms = performance.now() - start;
  assert.deepEqual(JSON.parse(model.requests[1].messages.at(-1).content), expected);
  return ms;
}

function timeScript(calls) {
  const code = `let count = 0; while (count < ${calls}) count = await tools.next({ count }); return count;`;
  return time({ name: "run_code", args: { code } }, { value: calls, logs: [] });
}

const TASKS = {
  plain: () => time({ name: "next", args: { count: 0 } }, 1),
  none: () => timeScript(0),
  hundred: () => timeScript(100),
  thousand: () => timeScript(1000),
};

// So that the first script is not charged for the core's own start.
await TASKS.plain();
const first = await TASKS.none();

const rounds = [];
for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
  const times = {};
  for (const [name, task] of Object.entries(TASKS)) times[name] = await task();
  if (round >= WARM_UP_ROUNDS) rounds.push(times);
}
const medians = Object.keys(TASKS).map((name) => [name, median(rounds.map((times) => times[name]))]);
console.log(JSON.stringify({ first, ...Object.fromEntries(medians) }));
