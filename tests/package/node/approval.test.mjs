import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext, tool, toolContent, toolMessage } from "agentfold";
import { testModel } from "agentfold/testing";
import { parallel, sequence } from "agentfold/workflow";
import { z } from "zod";
import { collect, ofType } from "../support/events.mjs";
import { calling, simpleTool } from "../support/tools.mjs";

const DONE = { text: "Done." };

test("needsApproval sees the validated arguments and deps, and execute gets the same", async () => {
  const seen = [];
  const pay = tool({
    name: "pay",
    description: "Pays",
    parameters: z.object({ euros: z.number(), currency: z.string().default("EUR") }),
    needsApproval: async (args, { deps }) => args.euros > deps.limit && args.currency === "EUR",
    execute: (args) => seen.push(args),
  });
  const toolCalls = [5, 900].map((euros) => ({ id: `pay_${euros}`, name: "pay", args: { euros } }));
  const agent = new Agent({ model: testModel([{ toolCalls }, DONE]), tools: [pay] });
  const run = agent.run("Pay.", { deps: { limit: 100 } });
  const [request] = ofType(await collect(run), "approval_request");
  const { status, pending, context } = await run.result;

  const { type, ...call } = request;
  assert.equal(status, "paused");
  assert.deepEqual(pending, [{ ...call, kind: "approval" }]);
  assert.equal(call.callId, "pay_900");
  assert.deepEqual(seen, [{ euros: 5, currency: "EUR" }]);

  await agent.resume(context, { decisions: { [call.id]: true } }).result;
  assert.deepEqual(seen[1], { euros: 900, currency: "EUR" });
});

test("an unknown or used id changes nothing", async () => {
  let runs = 0;
  const tools = [simpleTool("send", () => ++runs, { needsApproval: true })];
  const agent = new Agent({ model: testModel([calling("send"), DONE]), tools });
  const { pending, context } = await agent.run("Go.").result;
  const approval = { [pending[0].id]: true };
  const isRefused = async (decisions) => {
    const before = context.toJSON();
    await assert.rejects(agent.resume(context, { decisions }).result, { code: "invalid_input" });
    assert.deepEqual(context.toJSON(), before);
  };
  await isRefused({ ...approval, other: true });
  await isRefused({ [pending[0].id]: "yes" });
  await agent.resume(context, { decisions: approval }).result;
  await isRefused(approval);
  assert.equal(runs, 1);
});

test("a tool without execute takes its result from the caller, images too", async () => {
  const model = testModel([calling("photo"), DONE]);
  const agent = new Agent({ model, tools: [simpleTool("photo")] });
  const { pending, context } = await agent.run("Go.").result;
  assert.equal(pending[0].kind, "result");
  const parts = [{ type: "image", mediaType: "image/png", data: "AAAA" }];
  await agent.resume(context, { results: { [pending[0].id]: toolContent(parts) } }).result;
  assert.deepEqual(model.requests[1].messages.at(-1).content, parts);
});

test("a pending call whose tool is missing is invalid_config, and still waits", async () => {
  const tools = [simpleTool("send", () => "sent", { needsApproval: true })];
  const { pending, context } = await new Agent({ model: testModel([calling("send")]), tools }).run("Go.")
    .result;
  const run = new Agent({ model: testModel([]) }).resume(context, { decisions: { [pending[0].id]: true } });
  await assert.rejects(run.result, { code: "invalid_config", message: /"send"/ });
  assert.deepEqual(context.pending, pending);
});

test("a workflow resumes through JSON in the step that paused, and runs no other again", async () => {
  const ran = [];
  const note = (name) => (input) => {
    ran.push(name);
    return input;
  };
  const tools = [simpleTool("send", note("send"), { needsApproval: true })];
  const sender = new Agent({ model: testModel([calling("send"), DONE]), tools });
  const workflow = sequence(note("first"), parallel({ sent: sender, beside: note("beside") }));
  const { status, pending, context } = await workflow.run("Go.").result;
  assert.equal(status, "paused");

  const copy = AgentContext.fromJSON(JSON.stringify(context));
  const { output } = await workflow.resume(copy, { decisions: { [pending[0].id]: true } }).result;
  assert.deepEqual(output, { sent: "Done.", beside: "Go." });
  assert.deepEqual(ran, ["first", "beside", "send"]);
});

test("a resumed step has the tools that beforeStep gave it, and no others", async () => {
  const ran = [];
  const read = simpleTool("read", () => "secret", { needsApproval: true, scope: "pii" });
  const agent = new Agent({
    model: testModel([calling("read", "wipe"), DONE]),
    tools: [simpleTool("wipe", () => ran.push("wipe"))],
    scheduling: "serial",
    hooks: { beforeStep: () => ({ tools: [read] }) },
  });
  const { pending, context } = await agent.run("Go.").result;
  const run = agent.resume(context, { decisions: { [pending[0].id]: true } });
  await assert.rejects(run.result, { code: "scope_violation" });
  assert.equal(context.messages[2].content, "secret");
  assert.deepEqual(ran, []);
});

test("a result that is added by hand gets its own tool's label", async () => {
  const tools = [simpleTool("open"), simpleTool("secret", undefined, { scope: "pii" })];
  const paused = await new Agent({ model: testModel([calling("open", "secret")]), tools }).run("Go.").result;
  const context = AgentContext.fromJSON(JSON.stringify(paused.context));
  context.add(toolMessage("open", "1"));
  assert.deepEqual(context.scopes, []);
  context.add(toolMessage("secret", "2"));
  assert.deepEqual(context.scopes, ["pii"]);
});

test("a step that met its limit beside a paused one starts again only with the whole run", async () => {
  let runs = 0;
  const busy = new Agent({
    model: testModel([calling("work"), DONE]),
    tools: [simpleTool("work", () => ++runs)],
    maxSteps: 1,
  });
  const tools = [simpleTool("send", () => "sent", { needsApproval: true })];
  const workflow = parallel({
    busy,
    asking: new Agent({ model: testModel([calling("send"), DONE]), tools }),
  });
  const { pending, context } = await workflow.run("Go.").result;
  const resumed = await workflow.resume(context, { decisions: { [pending[0].id]: true } }).result;
  assert.deepEqual([resumed.status, runs], ["max_steps", 1]);
  assert.deepEqual((await workflow.resume(context).result).output, { busy: "Done.", asking: "Done." });
});

test("an agent cannot use up the approval of a workflow's pause", async () => {
  const tools = [simpleTool("send", () => "sent", { needsApproval: true })];
  const agent = new Agent({ model: testModel([calling("send")]), tools });
  const { pending, context } = await sequence(agent).run("Go.").result;
  const run = agent.resume(context, { decisions: { [pending[0].id]: true } });
  await assert.rejects(run.result, { code: "invalid_input", message: /workflow/ });
  assert.deepEqual(context.pending, pending);
});

test("an Error that is supplied as a result is an error result, which no output schema checks", async () => {
  const model = testModel([calling("locate"), { text: "Sorry." }]);
  const agent = new Agent({
    model,
    tools: [simpleTool("locate", undefined, { output: { type: "number" } })],
  });
  const { context, pending } = await agent.run("Where?").result;
  await agent.resume(context, { results: { [pending[0].id]: new Error("No signal.") } }).result;

  const result = { role: "tool", toolCallId: "locate", content: "No signal.", isError: true };
  assert.deepEqual(model.requests[1].messages.at(-1), result);
});
