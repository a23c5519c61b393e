import assert from "node:assert/strict";
import { test } from "node:test";
import { AgentContext, userMessage } from "agentfold";
import { sequence } from "agentfold/workflow";
import { collect } from "../support/events.mjs";
import { asTool, callOf, contentsOf, reopened, scripted } from "../support/runs.mjs";
import { calling, simpleTool } from "../support/tools.mjs";

const guard = {
  beforeRun: ({ messages }) => (/secret/.test(messages[0].content) ? { block: '{"no":1}' } : undefined),
};

test("a blocked run completes with the hook's text, and has no output", async () => {
  const ended = [];
  const hooks = [guard, { afterRun: ({ blocked }) => ended.push(blocked) }];
  const { agent, requests } = scripted([], { hooks, output: { type: "object" } });
  const run = agent.run("A secret");
  const [delta, done, ...rest] = await collect(run);
  const { status, text, blocked, output, steps, context } = done.result;

  assert.deepEqual([delta, rest], [{ type: "text_delta", content: '{"no":1}' }, []]);
  assert.deepEqual([status, text, blocked, output, steps], ["completed", '{"no":1}', true, undefined, 0]);
  assert.deepEqual([requests, ended], [[], [true]]);
  const [{ kind, block, ending, messages }] = reopened(context).nodes();
  assert.deepEqual([kind, block, messages], ["message", { input: [userMessage("A secret")], text }, []]);
  assert.deepEqual(ending, { status: "completed", blocked: true });
});

test("no model gets blocked input later: not by a resume, a reload, a merge, a summary or a steer", async () => {
  const fold = { atTokens: 1, keepSteps: 0, unfoldTool: true };
  const { agent, requests } = scripted(["Hi", "Summary", "Yes"], { hooks: guard });
  const { context } = await agent.run("Hello").result;
  const run = agent.run("A secret", { context });
  run.steer("Another secret");
  await run.result;
  assert.equal((await agent.resume(context).result).blocked, true);

  const other = new AgentContext();
  other.merge(reopened(context));
  await agent.run("Next", { context: reopened(context), fold }).result;
  assert.deepEqual(contentsOf(other), ["Hello", "Hi"]);
  assert.equal(requests.length, 3);
  assert.doesNotMatch(JSON.stringify(requests), /secret/);
});

test("a run that crashed just after its input was blocked resumes as blocked", async () => {
  const { agent } = scripted([], { hooks: guard });
  const { records } = (await agent.run("A secret").result).context.toJSON();
  const context = AgentContext.fromJSON({ version: 1, head: records[0].id, records: records.slice(0, 1) });
  assert.equal(context.interrupted, true);
  assert.equal((await agent.resume(context).result).blocked, true);
});

test("what is kept of blocked input is what earlier hooks left of it", async () => {
  const hide = { beforeRun: () => ({ messages: [userMessage("[secret]")] }) };
  const { context } = await scripted([], { hooks: [hide, guard] }).agent.run("4242").result;
  assert.doesNotMatch(JSON.stringify(context.nodes()[0].block), /4242/);
});

test("blocked input closes a pending call, as any new input does", async () => {
  const tools = [simpleTool("pay", assert.fail, { needsApproval: true })];
  const { agent } = scripted([calling("pay")], { tools, hooks: guard });
  const { context } = await agent.run("Pay").result;
  await agent.run("A secret", { context }).result;
  assert.deepEqual([context.pending, contentsOf(context).at(-1)], [[], "This call was not run."]);
});

test("false blocks nothing, and any other value blocks", async () => {
  const resultFor = (block) =>
    scripted(["Hi"], { hooks: { beforeRun: () => ({ block }) } }).agent.run("Go").result;
  const results = await Promise.all([false, undefined, "", true].map(resultFor));
  assert.deepEqual(
    results.map(({ blocked }) => blocked),
    [undefined, undefined, true, true],
  );
});

test("a blocked sub-agent gives an error result, also through a wrapper", async () => {
  const helper = asTool(scripted([], { hooks: guard }).agent);
  const wrapped = { ...helper, execute: (args, context) => helper.execute(args, context) };
  for (const tool of [helper, wrapped]) {
    const { agent, requests } = scripted([callOf("helper", { input: "A secret" }), "Done."], {
      tools: [tool],
    });
    await agent.run("Go").result;
    const { content, isError } = requests[1].messages.at(-1);
    assert.deepEqual([content, isError], ['The input to helper was blocked. {"no":1}', true]);
  }
});

test("a workflow's input that a step blocked reaches no model from its context", async () => {
  const { agent, requests } = scripted(["Fine", "Hi"], { hooks: guard });
  const [context, other] = [new AgentContext(), new AgentContext()];
  await sequence(agent).run("Hello", { context }).result;
  await assert.rejects(sequence(agent).run("A secret", { context }).result);
  await assert.rejects(sequence(agent).resume(context).result);
  assert.deepEqual(context.ending, { status: "failed", code: "invalid_input", blocked: true });

  other.merge(context);
  await agent.run("Next", { context: reopened(context) }).result;
  assert.deepEqual(
    [contentsOf(other), contentsOf(requests[1])],
    [
      ["Hello", "Fine"],
      ["Hello", "Fine", "Next"],
    ],
  );
});

test("a blocked step fails its workflow", async () => {
  const workflow = sequence(scripted([], { name: "writer", hooks: guard }).agent, assert.fail);
  const failure = { code: "invalid_input", message: 'step "writer": its input was blocked: {"no":1}' };
  await assert.rejects(workflow.run("A secret").result, failure);
});
