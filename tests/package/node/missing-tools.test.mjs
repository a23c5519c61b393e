// A call can wait for so long that its tool is gone, or come from another program's conversation.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sequence } from "agentfold/workflow";
import { asTool, callOf, contentsOf, scripted } from "../support/runs.mjs";
import { deciding, scriptAgent } from "../support/scripts.mjs";
import { payTool, simpleTool } from "../support/tools.mjs";

const REFUSAL = { code: "invalid_config", message: /cannot go on without the tool/ };
const TWO_PAYMENTS = { toolCalls: [1, 2].map((amount) => ({ name: "pay", args: { amount } })) };
const { pay, payments } = payTool();

const PAUSING = {
  "the agent's own": () => scripted([TWO_PAYMENTS], { tools: [pay] }).agent.run("Pay"),
  "a sub-agent's": () => {
    const helper = asTool(scripted([TWO_PAYMENTS], { tools: [pay] }).agent);
    return scripted([callOf("helper", { input: "Pay" })], { tools: [helper] }).agent.run("Pay");
  },
  "a script's": () => scriptAgent([pay]).run("await Promise.all([tools.pay({}), tools.pay({})])"),
};

for (const [whose, pause] of Object.entries(PAUSING)) {
  test(`without their tool, ${whose} calls can be denied one at a time, and not approved`, async () => {
    for (const options of [{}, { hooks: { beforeStep() {} } }]) {
      const { context, pending } = await pause().result;
      const [first, second] = pending.map(({ id }) => id);
      const { agent } = scripted(["Understood"], options);
      await assert.rejects(agent.resume(context).result, REFUSAL);
      await assert.rejects(
        agent.resume(context, { decisions: { [first]: false, [second]: true } }).result,
        REFUSAL,
      );

      const half = await agent.resume(context, { decisions: { [first]: false } }).result;
      assert.deepEqual([half.status, half.pending], ["paused", pending.slice(1)]);
      const { text } = await agent.resume(context, deciding(context, false)).result;
      assert.deepEqual([text, context.pending, payments], ["Understood", [], []]);
    }
  });
}

test("a step whose beforeStep no longer gives its sub-agent never drops an approved call in silence", async () => {
  const helper = asTool(scripted([TWO_PAYMENTS, TWO_PAYMENTS], { tools: [pay] }).agent);
  const stepWith = (tools, replies) =>
    sequence(scripted(replies, { hooks: { beforeStep: () => ({ tools }) } }).agent);
  const pause = () => stepWith([helper], [callOf("helper", { input: "Pay" })]).run("Pay").result;
  const resume = (context, decisions) => stepWith([], ["Understood"]).resume(context, { decisions }).result;

  const approved = await pause();
  const [first, second] = approved.pending;
  await assert.rejects(resume(approved.context, { [first.id]: false, [second.id]: true }), REFUSAL);

  const { context, pending } = await pause();
  assert.equal((await resume(context, { [pending[0].id]: false })).status, "paused");
  assert.equal((await resume(context, { [pending[1].id]: false })).output, "Understood");
});

test("the model is told of the denial and its reason, also for a call that waited for a result", async () => {
  for (const tool of [pay, simpleTool("locate")]) {
    const { context } = await scripted([callOf(tool.name)], { tools: [tool] }).agent.run("Go").result;
    const { agent, requests } = scripted(["Understood"]);
    await agent.resume(context, deciding(context, { approved: false, reason: "It is gone." })).result;
    assert.equal(contentsOf(requests[0]).at(-1), "This call was denied. It is gone.");
  }
});

test("a step whose tool was replaced by another runs neither", async () => {
  const { context } = await sequence(pay).run({}).result;
  const changed = sequence(simpleTool("refund", () => assert.fail()));
  await assert.rejects(changed.resume(context, deciding(context)).result, REFUSAL);
  await assert.rejects(changed.resume(context, deciding(context, false)).result, { code: "tool_failed" });
});
