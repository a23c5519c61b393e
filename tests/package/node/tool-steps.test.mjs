// A tool as a workflow's step.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext, tool } from "agentfold";
import { codeTool } from "agentfold/code";
import { testModel } from "agentfold/testing";
import { map, parallel, sequence } from "agentfold/workflow";
import { z } from "zod";
import { collect, ofType } from "../support/events.mjs";
import { asTool, callOf, reopened, using } from "../support/runs.mjs";
import { deciding } from "../support/scripts.mjs";
import { payTool, simpleTool, slowTool } from "../support/tools.mjs";
import { deferred, never } from "../support/waiting.mjs";

const outputOf = async (run) => (await run.result).output;

test("its input is its arguments, and its result passes on unchanged", async () => {
  const price = tool({
    name: "price",
    description: "Gets a price",
    parameters: z.object({ item: z.string(), count: z.number().default(2) }),
    execute: ({ count }, { deps }) => ({ total: count * deps.each }),
  });
  const run = sequence(price, ({ total }) => total).run({ item: "tea" }, { deps: { each: 3 } });
  const events = ofType(await collect(run), "child").filter(({ name }) => name === "price");
  assert.deepEqual(
    events.map(({ event }) => event.type),
    ["tool_call", "tool_result", "done"],
  );
  assert.equal(await outputOf(run), 6);

  for (const result of ["12", '{"a":1}', '"quoted"', "", 12, null, [1]]) {
    assert.deepEqual(await outputOf(sequence(simpleTool("give", () => result)).run({})), result);
  }
});

test("wrong arguments, an error and a time-out each fail the step with tool_failed", async () => {
  const strict = simpleTool("strict", () => assert.fail(), { parameters: z.object({ id: z.number() }) });
  const broken = simpleTool("broken", () => Promise.reject(new Error("Out of stock")));
  for (const [step, input, message] of [
    [strict, { id: "7" }, /^step "strict": Invalid arguments.*\n.*id/],
    [strict, "7", /must be a JSON object/],
    [broken, {}, /^step "broken": Out of stock$/],
    [simpleTool("slow", never, { timeoutMs: 1 }), {}, /timed out/],
  ]) {
    await assert.rejects(sequence(step).run(input).result, { code: "tool_failed", message });
  }
});

test("its approval pauses the workflow, and after a denial a resume asks again", async () => {
  const { pay, payments } = payTool();
  const workflow = sequence((amount) => ({ amount }), pay);
  const paused = await workflow.run(5).result;
  assert.deepEqual(
    [paused.status, paused.pending[0].name, paused.pending[0].args],
    ["paused", "pay", { amount: 5 }],
  );

  const context = reopened(paused.context);
  const denial = workflow.resume(context, deciding(paused, { approved: false, reason: "No." }));
  await assert.rejects(denial.result, { code: "tool_failed", message: /denied\. No\./ });
  const again = await workflow.resume(context).result;
  assert.deepEqual([again.status, payments], ["paused", []]);
  assert.equal(await outputOf(workflow.resume(context, deciding(again))), "Sent 1.");
});

test("a tool without execute waits for its result, and is not asked for twice", async () => {
  const workflow = sequence(simpleTool("ask"));
  const { context, pending } = await workflow.run({}).result;
  const answer = (result) => ({ results: { [pending[0].id]: result } });
  assert.equal(await outputOf(workflow.resume(reopened(context), answer("42"))), "42");

  const failure = { code: "tool_failed", message: /Declined/ };
  await assert.rejects(workflow.resume(context, answer(new Error("Declined"))).result, failure);
  await assert.rejects(workflow.resume(reopened(context)).result, failure);
});

for (const idempotent of [false, true]) {
  test(`after a sibling fails, a tool that had started runs again only if idempotent is ${idempotent}`, async () => {
    const started = deferred();
    let calls = 0;
    function execute() {
      started.resolve();
      return ++calls === 1 ? never() : "Sent";
    }
    const send = simpleTool("send", execute, { idempotent });
    const failing = () => started.promise.then(() => Promise.reject(new Error("Down")));
    const context = new AgentContext();
    await assert.rejects(parallel({ send, other: failing }).run({}, { context }).result, {
      code: "hook_failed",
    });

    const mended = parallel({ send, other: () => "Up" });
    if (idempotent) {
      assert.deepEqual(await outputOf(mended.resume(context)), { send: "Sent", other: "Up" });
      return;
    }
    const unknown = { code: "tool_failed", message: /outcome is unknown/ };
    await assert.rejects(mended.resume(context).result, unknown);
    await assert.rejects(mended.resume(reopened(context)).result, unknown);
    assert.equal(calls, 1);
  });
}

test("an abort signals the tool, and a resume does not start it again", async () => {
  const { slow, started } = slowTool();
  const workflow = sequence(slow);
  const run = workflow.run({});
  const signal = await started;
  run.abort();
  const { status, context } = await run.result;
  assert.deepEqual([status, signal.aborted], ["aborted", true]);
  await assert.rejects(workflow.resume(context).result, {
    code: "tool_failed",
    message: /outcome is unknown/,
  });
});

test("its result has its labels, and it runs only on data that it is cleared for", async () => {
  const secret = simpleTool("secret", () => ({ name: "Ada" }), { scope: "pii" });
  const sending = (options) =>
    sequence(
      secret,
      simpleTool("send", () => "Sent", { allowScopes: [], ...options }),
    );
  await assert.rejects(sending().run({}).result, { code: "tool_failed", message: /labelled "pii"/ });
  const { pending } = await sending({ ifNotCleared: "ask" }).run({}).result;
  assert.deepEqual(pending[0].scopes, ["pii"]);
});

test("a sub-agent or a script can be the tool, with approvals and usage of its own", async () => {
  const { pay } = payTool();
  const helper = asTool(new Agent({ model: testModel([using(7, callOf("pay")), using(3)]), tools: [pay] }));
  const script = sequence(() => ({ code: "return await tools.pay({})" }), codeTool({ tools: [pay] }));
  const workflow = sequence(helper, script);
  const { context } = await workflow.run({ input: "Pay" }).result;
  await workflow.resume(context, deciding(context)).result;
  const { output, usage } = await workflow.resume(context, deciding(context)).result;
  assert.deepEqual([output, usage.input], [{ value: "Sent 2.", logs: [] }, 10]);
});

test("a sub-agent that spends the budget stops the workflow, and is not collected", async () => {
  const model = testModel([using(50, callOf("idle"))]);
  const helper = asTool(new Agent({ model, tools: [simpleTool("idle", () => "")] }));
  const run = map(helper, { onError: "collect" }).run([{ input: "Go" }], { budget: { tokens: 10 } });
  assert.equal((await run.result).status, "budget_exceeded");
});
