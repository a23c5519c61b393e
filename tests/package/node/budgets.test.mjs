import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "agentfold";
import { testModel } from "agentfold/testing";
import { calling, simpleTool } from "../support/tools.mjs";

const STEP = { ...calling("work"), usage: { input: 60, output: 40 } };
const tools = [simpleTool("work", () => "done")];

test("a run stops at the first check after its tokens are spent", async () => {
  const model = testModel([STEP, STEP, STEP]);
  const { status, steps } = await new Agent({ model, tools, budget: { tokens: 150 } }).run("Go.").result;
  assert.deepEqual({ status, steps }, { status: "budget_exceeded", steps: 2 });
});

test("a cost budget goes by the model's price", async () => {
  const model = { ...testModel([STEP, STEP]), price: { input: 10_000, output: 10_000 } };
  const { status, usage } = await new Agent({ model, tools, budget: { cost: 1 } }).run("Go.").result;
  assert.deepEqual({ status, cost: usage.cost }, { status: "budget_exceeded", cost: 1 });
});

test("a cost budget on a model without a price sends nothing", async () => {
  const model = testModel([STEP]);
  const run = new Agent({ model, tools }).run("Go.", { budget: { cost: 1 } });
  await assert.rejects(run.result, { code: "invalid_config", message: /price/ });
  assert.equal(model.requests.length, 0);
});
