import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "agentfold";
import { codeTool } from "agentfold/code";
import { reopened } from "../support/runs.mjs";
import { deciding, outcomeIn, RUNAWAYS, runScript, scriptAgent, scriptWriter } from "../support/scripts.mjs";
import { payTool, simpleTool, slowTool } from "../support/tools.mjs";
import { aborted } from "../support/waiting.mjs";

const echo = simpleTool("echo", (args) => args);

function stopTheClock(t) {
  t.mock.method(performance, "now", () => 0);
}

for (const [name, code, told] of RUNAWAYS) {
  test(`${name} gives an error result, even where the clock stands still`, async (t) => {
    stopTheClock(t);
    const { slow, started, finish } = slowTool();
    const other = runScript("return tools.slow()", [slow]);
    await started;
    assert.match((await runScript(code, [], { limits: { cpuMs: 30 } })).error, told);
    finish("Unharmed");
    assert.equal((await other).value, "Unharmed");
  });
}

test("the clock limits a script too, but not the part of it that is replayed", async (t) => {
  const { pay } = payTool();
  const agent = scriptAgent([pay], { limits: { cpuMs: 5000 } });
  const code = "for (let round = 0; round < 1e4; round++); return tools.pay()";
  const { context } = await agent.run(code).result;

  let now = performance.now();
  t.mock.method(performance, "now", () => {
    now += 100;
    return now;
  });
  assert.match(outcomeIn((await agent.run(code).result).context).error, /CPU time limit/);
  await agent.resume(context, deciding(context)).result;
  assert.equal(outcomeIn(context).value, "Sent 1.");
});

test("calls do not use up the time, and earn none for holding the thread", async (t) => {
  stopTheClock(t);
  const calling = "for (let n = 0; n < 1000; n++) await tools.echo();";
  const spin = (rounds) => `${calling} for (let n = 0; n < ${rounds}; n++);`;
  assert.equal((await runScript(spin(0), [echo], { limits: { cpuMs: 25 } })).value, null);
  assert.match((await runScript(spin(1e6), [echo], { limits: { cpuMs: 25 } })).error, /CPU time limit/);
});

test("every limit is on by default", async () => {
  const agent = new Agent({ model: scriptWriter, tools: [codeTool({ tools: [echo] })] });
  const cases = [
    ["while (true);", /CPU time limit of 500 ms/],
    ["new ArrayBuffer(40e6)", /memory limit of 32 MB/],
    ['return "a".repeat(30_000)', /size limit of 30000 characters/],
  ];
  for (const [code, told] of cases) assert.match((await agent.run(code).result).text, told);
  assert.match((await runScript("while (true) tools.echo()", [echo])).error, /limit of 1000 tool calls/);
});

test("a script makes its limit of calls and no more, whatever it catches", async () => {
  let runs = 0;
  const count = simpleTool("count", () => ++runs);
  const looping = (rounds) => `for (let n = 0; n < ${rounds}; n++) try { await tools.count() } catch {}`;
  assert.equal((await runScript(looping(3), [count], { limits: { calls: 3 } })).value, null);
  assert.match(
    (await runScript(looping(9), [count], { limits: { calls: 3 } })).error,
    /limit of 3 tool calls/,
  );
  assert.equal(runs, 6);
});

test("more calls at once than a message may hold are stored, and open again", async () => {
  const code = "return (await Promise.all(Array.from({ length: 1001 }, () => tools.echo()))).length";
  const { context } = await scriptAgent([echo], { limits: { calls: Infinity } }).run(code).result;
  assert.equal(outcomeIn(reopened(context)).value, 1001);
});

test("what passes through calls counts as memory, since the history keeps it", async () => {
  const read = simpleTool("read", () => "a".repeat(100_000));
  const ignore = simpleTool("ignore", () => {});
  for (const call of ["tools.read()", 'tools.ignore({ text: "a".repeat(100_000) })']) {
    const { error } = await runScript(`while (true) await ${call}`, [read, ignore], {
      limits: { memoryMb: 1 },
    });
    assert.match(error, /memory limit of 1 MB.*\n.*\n1[01] × \w+: succeeded$/);
  }
});

test("logs and errors are cut to the size of a result", async () => {
  const limits = { resultChars: 200 };
  const flood = 'for (let n = 0; n < 500; n++) console.log("\\0".repeat(n));';
  const { value, logs } = await runScript(`${flood} return "Done"`, [], { limits });
  assert.equal(value, "Done");
  assert.match(logs.at(-1), /cut here.*500/);
  assert.ok(JSON.stringify(logs.slice(0, -1)).length <= 200);
  assert.ok((await runScript(`${flood}\nthrow "a".repeat(1e5)`, [], { limits })).error.length < 300);
});

test("arguments and values that nest too deeply give errors, and the context opens again", async () => {
  const deep = "let deep = {}; for (let n = 0; n < 200; n++) deep = { deep };";
  for (const [code, told] of [
    [`${deep} await tools.echo(deep)`, /Invalid arguments/],
    [`${deep} return deep`, /cannot be used/],
  ]) {
    const { context } = await scriptAgent([echo]).run(code).result;
    assert.match(outcomeIn(reopened(context)).error, told);
  }
});

test("a timer can abort a script that never waits for anything slow", async () => {
  const limits = { cpuMs: Infinity, calls: Infinity };
  for (const body of ["await null", "await tools.echo()"]) {
    const abortSoon = simpleTool("abortSoon", () => void setTimeout(() => run.abort(), 5));
    const run = scriptAgent([echo, abortSoon], { limits }).run(
      `await tools.abortSoon(); while (true) ${body}`,
    );
    assert.equal((await run.result).status, "aborted");
  }
});

test("an abort or the tool's time-out signals the running call, and the script makes no other", async () => {
  for (const timeoutMs of [undefined, 1000]) {
    const { slow, started, finish } = slowTool();
    const { pay, payments } = payTool();
    const code = codeTool({ tools: [slow, { ...pay, needsApproval: false }] });
    const agent = new Agent({ model: scriptWriter, tools: [{ ...code, timeoutMs }] });
    const run = agent.run("await tools.slow().catch(() => {}); await tools.pay()");
    const signal = await started;
    if (!timeoutMs) run.abort();
    await aborted(signal);
    finish();

    const context = reopened((await run.result).context);
    assert.match(outcomeIn(context).error, /may or may not have taken effect/);
    if (timeoutMs) assert.match(outcomeIn(context).error, /1 × slow: outcome unknown$/);
    assert.match(context.unfold("script").at(-1).content, /outcome is unknown/);
    assert.deepEqual(payments, []);
  }
});
