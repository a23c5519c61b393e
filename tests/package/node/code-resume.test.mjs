import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { Agent, AgentContext } from "agentfold";
import { collect, ofType } from "../support/events.mjs";
import { reopened } from "../support/runs.mjs";
import { deciding, outcomeIn, patientCodeTool, scriptAgent, scriptWriter } from "../support/scripts.mjs";
import { payTool, simpleTool } from "../support/tools.mjs";
import { never } from "../support/waiting.mjs";
import { pausingTools } from "./fixtures/paused-script.mjs";

const echo = simpleTool("echo", (args) => args);

test("each approval in a loop pauses the run, and no call runs twice", async () => {
  const { pay, payments } = payTool();
  let lists = 0;
  const list = simpleTool("list", () => [++lists, 2, 3]);
  const code = `
    for (const euros of await tools.list()) {
      console.log(await tools.pay({ euros }).catch((error) => error.message));
    }`;
  let { context } = await scriptAgent([list, pay]).run(code).result;
  for (const [euros, answer] of [
    [1, true],
    [2, { approved: false, reason: "Too much." }],
    [3, true],
  ]) {
    context = reopened(context);
    assert.deepEqual(
      context.pending.map(({ name, args }) => [name, args]),
      [["pay", { euros }]],
    );
    await scriptAgent([list, pay]).resume(context, deciding(context, answer)).result;
  }
  assert.deepEqual([lists, payments], [1, [{ euros: 1 }, { euros: 3 }]]);
  assert.deepEqual(outcomeIn(context).logs, ["Sent 1.", "This call was denied. Too much.", "Sent 2."]);
});

test("a call that waits holds up no other, and each is answered on its own", async () => {
  const { pay, payments } = payTool();
  const agent = scriptAgent([pay, echo, simpleTool("locate")]);
  const code = `
    const located = tools.echo().then(() => tools.locate());
    return Promise.all([tools.pay(), located]);`;
  const { context, pending } = await agent.run(code).result;
  assert.deepEqual(
    pending.map(({ kind }) => kind),
    ["approval", "result"],
  );

  const events = await collect(agent.resume(context, { results: { [pending[1].id]: "7" } }));
  const inner = ofType(events, "child").map(({ event }) => [event.type, event.name]);
  assert.deepEqual(inner, [
    ["tool_result", "locate"],
    ["done", undefined],
  ]);
  assert.deepEqual([context.pending, payments], [[pending[0]], []]);
  await agent.resume(context, deciding(context)).result;
  assert.deepEqual(outcomeIn(context).value, ["Sent 1.", "7"]);
});

test("without the tool of a waiting call, resume fails and the call still waits", async () => {
  const { pay } = payTool();
  for (const code of [
    "await tools.pay()",
    "await Promise.all([tools.locate(), tools.echo().then(tools.pay)])",
  ]) {
    const others = [echo, simpleTool("locate")];
    const { context, pending } = await scriptAgent([pay, ...others]).run(code).result;
    const resumed = scriptAgent(others).resume(context, { decisions: { [pending.at(-1).id]: true } });
    await assert.rejects(resumed.result, { code: "invalid_config", message: /the tool "pay"/ });
    assert.deepEqual(context.pending, pending);
  }
});

test("a script that takes another path fails before anything runs, even what was approved", async () => {
  const ran = [];
  const noting = (name, options) => simpleTool(name, () => ran.push(name), options);
  const tools = [echo, noting("pay", { needsApproval: true }), noting("wipe")];
  for (const ifChanged of [
    "await tools.wipe()",
    "await tools.echo({ other: 1 })",
    "return 1",
    "throw 1",
    "await Promise.all([tools.echo(), tools.wipe()])",
    "await tools.echo(); await tools.pay({ euros: 900 })",
    "await tools.echo(); await new Promise(() => {})",
  ]) {
    const code = `if (tools.added) { ${ifChanged} } await tools.echo(); await tools.pay();`;
    const { context } = await scriptAgent(tools).run(code).result;
    await scriptAgent([...tools, noting("added")]).resume(context, deciding(context)).result;
    assert.match(outcomeIn(context).error, /did not make the same calls/, ifChanged);
    assert.deepEqual([ran, context.pending], [[], []]);
  }
});

test("a script that had timed out is not run on after a crash just before its call's result", async () => {
  const { pay, payments } = payTool();
  const code = patientCodeTool([simpleTool("hang", never), { ...pay, needsApproval: false }]);
  const agent = new Agent({ model: scriptWriter, tools: [{ ...code, timeoutMs: 500 }] });
  const { context } = await agent.run("await tools.hang().catch(() => {}); await tools.pay()").result;

  const { records } = context.toJSON();
  const end = records.findIndex(({ kind }) => kind === "run_end");
  const crashed = AgentContext.fromJSON({
    version: 1,
    head: records[end].id,
    records: records.slice(0, end + 1),
  });
  await agent.resume(crashed).result;
  assert.match(outcomeIn(crashed).error, /^The script failed/);
  assert.deepEqual(payments, []);
});

test("two forks of a paused script go on at once, each with its own answers", async () => {
  const agent = scriptAgent([payTool().pay]);
  const { context } = await agent.run('return tools.pay().catch(() => "Denied")').result;
  const forks = [context.fork(), context.fork()];
  await Promise.all(forks.map((fork, index) => agent.resume(fork, deciding(fork, index === 0)).result));
  assert.deepEqual(
    forks.map((fork) => outcomeIn(fork).value),
    ["Sent 1.", "Denied"],
  );
});

// paused-script-1.json was written by the release that brought scripts. It must never be changed or made again.
test("a script that an earlier release paused goes on with the same clock, numbers and order", async () => {
  const json = await readFile(new URL("fixtures/paused-script-1.json", import.meta.url), "utf8");
  const context = AgentContext.fromJSON(json);
  const [{ args }] = context.pending;
  await scriptAgent(pausingTools).resume(context, deciding(context)).result;
  assert.deepEqual(outcomeIn(context).value, args);
  assert.deepEqual(context.scopes, ["pii"]);
});
