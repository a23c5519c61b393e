// A script's calls keep the promises of direct ones.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as tick } from "node:timers/promises";
import { Agent } from "agentfold";
import { mcpTools } from "agentfold/mcp";
import { z } from "zod";
import { collect, ofType, typesOf } from "../support/events.mjs";
import { offering, PAIRINGS, textResult } from "../support/mcp.mjs";
import { asTool, reopened, scripted, using } from "../support/runs.mjs";
import {
  deciding,
  outcomeIn,
  patientCodeTool,
  runScript,
  scriptAgent,
  scriptWriter,
} from "../support/scripts.mjs";
import { payTool, simpleTool, slowTool } from "../support/tools.mjs";
import { never } from "../support/waiting.mjs";

const echo = simpleTool("echo", (args) => args);
const secret = simpleTool("secret", () => "Ada", { scope: "pii" });
const errorOf = (call) => `return ${call}.catch((error) => error.message)`;

/** The script's own events. */
async function innerEvents(run) {
  return ofType(await collect(run), "child").map(({ event }) => event);
}

test("its calls are child events of its own call, and unfold gives them", async () => {
  const look = simpleTool("look", (_, { progress, cite }) => {
    progress("Half");
    cite({ id: "page" });
    return "Seen";
  });
  const run = scriptAgent([look]).run("return tools.look({ at: 1 })");
  const children = ofType(await collect(run), "child");
  const [call, , , result, done] = children.map(({ event }) => event);

  assert.ok(children.every(({ id, name }) => id === "script" && name === "run_code"));
  assert.deepEqual(
    children.map(({ event }) => event.type),
    ["tool_call", "tool_progress", "source", "tool_result", "done"],
  );
  assert.deepEqual([call.args, result.id, result.result], [{ at: 1 }, call.id, "Seen"]);
  assert.deepEqual(done.result.output, { value: "Seen", logs: [] });
  const contents = (await run.result).context.unfold("script").map(({ content }) => content);
  assert.deepEqual(contents, ["return tools.look({ at: 1 })", "", "Seen"]);
});

test("a failed script ends in a child error, and the run goes on", async () => {
  const run = scriptAgent().run("null.length");
  assert.equal((await innerEvents(run)).at(-1).error.code, "tool_failed");
  assert.equal((await run.result).status, "completed");
});

test("a slow call holds up no other, and calls that overlap look like any others", async () => {
  const { slow, finish } = slowTool();
  const release = simpleTool("release", () => finish("Slow"));
  const code = `
    const slow = tools.slow();
    const first = await Promise.race([slow, tools.echo({ fast: true })]);
    await tools.release();
    return [first, await slow, await tools.echo()];`;
  const run = scriptAgent([slow, echo, release]).run(code);
  const types = typesOf(await innerEvents(run));
  const context = reopened((await run.result).context);

  assert.deepEqual(outcomeIn(context).value, [{ fast: true }, "Slow", {}]);
  assert.equal(
    types.join(" ").replaceAll("tool_", ""),
    "call call result call result result call result done",
  );
  const called = context.unfold("script").flatMap(({ toolCalls = [] }) => toolCalls.map(({ name }) => name));
  assert.deepEqual(called, ["slow", "echo", "release", "echo"]);
});

test("a serial call overlaps no other, in the script or beside it", async () => {
  const code = "await Promise.all([1, 2, 3].map(async () => { await tools.plain(); await tools.alone(); }))";
  for (const [serial, scheduling] of [[true], [false, "serial"]]) {
    const running = new Set();
    const overlaps = [];
    const watched = (name, options) => {
      async function execute(_, { callId }) {
        const call = { name, callId };
        running.add(call);
        await tick();
        if (running.size > 1) overlaps.push(...running);
        running.delete(call);
      }
      return simpleTool(name, execute, options);
    };
    const [plain, alone] = [watched("plain"), watched("alone", { serial })];
    const script = { name: "run_code", args: { code } };
    const replies = [{ toolCalls: [script, script, { name: "plain", args: {} }] }, "Done"];
    await scripted(replies, { tools: [patientCodeTool([plain, alone]), plain], scheduling }).agent.run("Go")
      .result;
    assert.deepEqual(
      overlaps.filter(({ name }) => name === "alone" || scheduling),
      [],
    );
  }
});

test("a serial call whose turn has not come when the script fails is never started", async () => {
  for (const [serial, scheduling] of [[true], [false, "serial"]]) {
    const ran = [];
    const write = simpleTool("write", ({ id }) => ran.push(id), { serial });
    const code = "const writes = [1, 2, 3].map((id) => tools.write({ id })); await writes[0]; throw 1";
    await runScript(code, [write], { scheduling });
    assert.deepEqual(ran, [1]);
  }
});

test("arguments and results pass their schemas, and the tool gets its deps", async () => {
  const add = simpleTool("add", ({ a, b }, { deps }) => a + b + deps.extra, {
    parameters: z.object({ a: z.number(), b: z.number().default(2) }),
    output: z.number().max(10),
  });
  const agent = scriptAgent([add]);
  const returned = async (code) =>
    JSON.parse((await agent.run(code, { deps: { extra: 4 } }).result).text).value;
  assert.equal(await returned("return tools.add({ a: 1 })"), 7);
  assert.match(await returned(errorOf('tools.add({ a: "1" })')), /^Invalid arguments for add.*\n.*args\.a/);
  assert.match(await returned(errorOf("tools.add(1)")), /must be a JSON object/);
  assert.match(await returned(errorOf("tools.add({ a: 9 })")), /does not fit its output schema/);
});

test("the agent's hooks see each call, and can change or deny it", async () => {
  const seen = [];
  const hooks = {
    beforeTool({ call }) {
      seen.push(call.name);
      if (call.args.a === 1) return { args: { a: 2 } };
      if (call.args.a === 3) return { deny: "Not 3." };
    },
    afterTool: ({ call, result }) =>
      call.name === "echo" ? { result: { ...result, seen: true } } : undefined,
  };
  const code = "return [await tools.echo({ a: 1 }), await tools.echo({ a: 3 }).catch(String)]";
  const { value } = await runScript(code, [echo], { hooks });
  assert.deepEqual(value, [{ a: 2, seen: true }, "Error: This call was denied. Not 3."]);
  assert.deepEqual(seen, ["run_code", "echo", "echo"]);
});

test("a hook that throws fails the run, and the script cannot catch that", async () => {
  const beforeTool = ({ call }) => (call.name === "echo" ? Promise.reject(new Error("Down")) : undefined);
  const run = scriptAgent([echo], { hooks: { beforeTool } }).run(errorOf("tools.echo()"));
  await assert.rejects(run.result, { code: "hook_failed" });
});

test("toolMs is for each call, and a result is not shortened for the script", async () => {
  const tools = [simpleTool("hang", never), simpleTool("long", () => "a".repeat(5000))];
  const code = "return [await tools.hang().catch(String), (await tools.long()).length]";
  const { value } = await runScript(code, tools, {
    timeouts: { toolMs: 100 },
    fold: { maxResultChars: 500 },
  });
  assert.match(value[0], /hang timed out after 100 ms/);
  assert.equal(value[1], 5000);
});

test("however a script that has read labelled data ends, its result has the label", async () => {
  const late = simpleTool("late", (_, { label }) => {
    label("pii");
    throw new Error("Ada");
  });
  const uncleared = { ...scriptWriter, allowScopes: [] };
  for (const code of [
    "await tools.secret(); return 1",
    "console.log(await tools.secret())",
    "throw new Error(await tools.secret())",
    "console.log(await tools.secret()); await new Promise(() => {})",
    "tools.secret().then(console.log)",
    "const first = tools.hang(); await tools.echo(); await tools.secret(); await first.catch(() => {})",
    errorOf("tools.late()"),
  ]) {
    const tools = [secret, late, echo, simpleTool("hang", never, { timeoutMs: 30 })];
    const run = scriptAgent(tools, { model: uncleared }).run(code);
    await assert.rejects(run.result, { code: "scope_violation" }, code);
  }
  assert.equal((await runScript("return 1", [secret], { model: uncleared })).value, 1);
});

test("a tool is cleared for what the script has read so far, and for the request that led to the script", async () => {
  const send = simpleTool("send", (_, { scopes }) => scopes, { allowScopes: [] });
  const code = `const before = await tools.send(); await tools.secret(); return [before, await tools.send().catch(String)]`;
  const { value } = await runScript(code, [send, secret]);
  assert.deepEqual(value[0], []);
  assert.match(value[1], /denied.*"pii"/);
  assert.match((await runScript(errorOf("tools.send()"), [send], { scope: "pii" })).value, /denied.*"pii"/);

  const asking = scriptAgent([{ ...send, ifNotCleared: "ask" }, secret]);
  const { pending, context } = await asking.run(code).result;
  assert.deepEqual([pending[0].name, pending[0].scopes], ["send", ["pii"]]);
  await asking.resume(context, deciding(context)).result;
  assert.deepEqual(outcomeIn(context).value, [[], ["pii"]]);
});

test("a sub-agent gets the labels, counts in the usage, and can pause the script", async () => {
  const { pay, payments } = payTool();
  const clerk = scripted([using(3, { toolCalls: [{ name: "pay", args: {} }] }), using(4, { text: "Paid" })], {
    tools: [pay],
  });
  const agent = scriptAgent([secret, asTool(clerk.agent)]);
  const { context } = await agent.run("return tools.helper({ input: await tools.secret() })").result;
  const { usage } = await agent.resume(context, deciding(context)).result;

  assert.deepEqual([outcomeIn(context).value, payments.length, usage.input], ["Paid", 1, 7]);
  assert.deepEqual(clerk.requests[0].messages, [{ role: "user", content: "Ada", scopes: ["pii"] }]);
});

test("a script reads of an error only what a chat client may", async () => {
  const broken = scripted([{ error: { code: "auth", message: "Account 17 is closed" } }]).agent;
  const { value } = await runScript(errorOf('tools.helper({ input: "Go" })'), [asTool(broken)]);
  assert.equal(value, "helper failed with auth");

  const connect = simpleTool("connect", () => Promise.reject(new Error("No postgres://ann:secret@db/shop")));
  assert.equal((await runScript(errorOf("tools.connect()"), [connect])).value, "No [URL]");
});

test("it calls MCP tools, and other scripts", async (t) => {
  const server = offering([{ name: "files.read", run: () => textResult("42") }]);
  const [read] = await mcpTools(await PAIRINGS["client 2 with server 2"](t, server));
  const inner = `return tools["${read.name}"]()`;
  const agent = new Agent({ model: scriptWriter, tools: [patientCodeTool([patientCodeTool([read])])] });
  const { context } = await agent.run(`return (await tools.run_code({ code: \`${inner}\` })).value`).result;
  assert.equal(outcomeIn(context).value, "42");
});

test("when a script fails, its running calls are finished, and those that wait are closed", async () => {
  const { pay, payments } = payTool();
  const slow = simpleTool("slow", async () => {
    for (let turn = 0; turn < 5; turn++) await tick();
    return "Finished";
  });
  const fail = simpleTool("fail", () => Promise.reject(new Error("Oh")));
  const run = scriptAgent([pay, slow, fail]).run(
    "await Promise.all([tools.pay(), tools.slow(), tools.fail()])",
  );
  const { status, pending, context } = await run.result;

  assert.deepEqual([status, pending, payments], ["completed", [], []]);
  const results = context.unfold("script").slice(2);
  assert.deepEqual(
    results.map(({ content }) => content),
    ["This call was not run.", "Finished", "Oh"],
  );
});
