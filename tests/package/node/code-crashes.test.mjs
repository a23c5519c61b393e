// Generated scripts, with a crash after every write. CODE_SEEDS sets how many there are.
//
// Each call's arguments hold all that the script has seen, its clock and a random number. So a replay that differed in
// any of them, or in the order of its results, would take another path.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as tick } from "node:timers/promises";
import { Agent, AgentContext } from "agentfold";
import { ownStore } from "../support/endpoint.mjs";
import { seededRandom } from "../support/random.mjs";
import { asTool } from "../support/runs.mjs";
import { deciding, outcomeIn, scriptAgent } from "../support/scripts.mjs";
import { simpleTool } from "../support/tools.mjs";

const SEEDS = Number(process.env.CODE_SEEDS || 5);
const CALLED = ["read", "read", "write", "write", "pay", "secret", "send", "helper"];

function generateScript(random) {
  function expression(depth) {
    if (depth === 0) return `call("${CALLED[random(CALLED.length)]}")`;
    const [first, second] = [expression(depth - 1), expression(random(depth))];
    return [
      `${first}.then(() => ${second})`,
      `Promise.all([${first}, ${second}])`,
      `Promise.all([${second}, ${first}])`,
      `Promise.race([${first}, ${second}])`,
    ][random(4)];
  }
  return `
    const seen = [];
    async function call(name) {
      const args = { input: "Go", seen: seen.join(), date: Date.now(), random: Math.random() };
      seen.push(name + ":" + (await tools[name](args).catch(() => "error")));
      console.log(seen.at(-1));
    }
    await ${expression(3)};
    await call("send");`;
}

/** `effects` gets each run of a tool. The tools take a random number of turns, so they end in any order. */
function createAgent(random, effects) {
  function effect(name, options) {
    async function execute(args, { callId }) {
      effects.push({ name, callId, args });
      for (let turns = random(6); turns > 0; turns--) await tick();
      return callId;
    }
    return simpleTool(name, execute, options);
  }
  const model = {
    allowScopes: ["pii"],
    async chat({ messages }) {
      return messages.length > 1 ? { content: "Done" } : { toolCalls: [{ name: "write", args: {} }] };
    },
  };
  return scriptAgent([
    effect("read", { idempotent: true }),
    effect("write"),
    effect("pay", { needsApproval: true }),
    effect("secret", { scope: "pii" }),
    effect("send", { allowScopes: [] }),
    asTool(new Agent({ model, tools: [effect("write")] })),
  ]);
}

/** Starts the script, or goes on from `records`. Gives the log after each write. */
async function runToEnd(random, { code, records }) {
  const [store, logs, effects] = [ownStore(), [], []];
  if (records) store.logs.set("a", records);
  async function append(...args) {
    const isWritten = await store.append(...args);
    logs.push(store.logs.get("a"));
    return isWritten;
  }
  const open = () => AgentContext.open({ ...store, append }, "a");
  const agent = createAgent(random, effects);
  if (code) await agent.run(code, { context: await open() }).result;
  for (;;) {
    const context = await open();
    const { status } = await agent.resume(context, deciding(context)).result;
    if (status !== "paused") return { logs, effects, context: await open(), records: store.logs.get("a") };
  }
}

function readLog(texts) {
  const records = texts.map((text) => JSON.parse(text));
  const messages = records.flatMap(({ message }) => message ?? []);
  const idsOf = (kind) => records.filter((record) => record.kind === kind).map(({ callId }) => callId);
  return {
    calls: messages.flatMap(({ toolCalls = [] }) => toolCalls),
    answered: messages.flatMap(({ toolCallId }) => toolCallId ?? []),
    started: idsOf("call_start"),
    approved: idsOf("decision"),
    unknown: messages
      .filter(({ content }) => /outcome is unknown/.test(content))
      .map(({ toolCallId }) => toolCallId),
  };
}

/** The calls that the crash cut. A script or a sub-agent is not among them, since it goes on. */
function cutCalls({ calls, started, answered }) {
  const open = calls.filter(({ id }) => started.includes(id) && !answered.includes(id));
  return open.filter(({ name }) => !["run_code", "helper"].includes(name));
}

function checkPromises(before, { effects, context, records }) {
  const after = readLog(records);
  const ran = effects.map(({ callId }) => callId);
  assert.equal(new Set(ran).size, ran.length, "a call ran twice");
  for (const { name, callId, args } of effects) {
    assert.ok(!before.answered.includes(callId), "a finished call ran again");
    assert.ok(name === "read" || !before.started.includes(callId), "a call that had started ran again");
    assert.ok(name !== "pay" || after.approved.includes(callId), "a call ran without its approval");
    assert.ok(name !== "send" || !args.seen.includes("secret"), "a tool got what it is not cleared for");
  }
  for (const { id, name } of cutCalls(before)) {
    if (name === "read") assert.ok(ran.includes(id), "an idempotent call did not run again under its id");
    else assert.ok(after.unknown.includes(id), "the outcome of a call that was cut is not unknown");
  }
  assert.deepEqual(after.answered.toSorted(), after.calls.map(({ id }) => id).toSorted());

  const { error, logs } = outcomeIn(context);
  assert.equal(error, undefined);
  const ownCalls = context.unfold("script").flatMap(({ toolCalls = [] }) => toolCalls);
  assert.equal(logs.length, ownCalls.length, "the script did not read each result once");
  const hasSecret = ownCalls.some(({ name }) => name === "secret");
  assert.deepEqual(context.scopes, hasSecret ? ["pii"] : []);
}

test("after a crash at any write, a script goes on, and no promise is broken", async () => {
  const met = new Set();
  for (let seed = 1; seed <= SEEDS; seed++) {
    const random = seededRandom(seed * 7919);
    const whole = await runToEnd(random, { code: generateScript(random) });
    checkPromises(readLog([]), whole);
    for (const records of whole.logs) {
      const resumed = await runToEnd(random, { records });
      try {
        checkPromises(readLog(records), resumed);
      } catch (cause) {
        throw new Error(`Seed ${seed} fails after a crash with ${records.length} records.`, { cause });
      }
      if (cutCalls(readLog(records)).some(({ name }) => name === "read")) met.add("a cut idempotent call");
      const stored = resumed.records.join();
      for (const sign of [
        '"childId":""',
        '"decision"',
        "outcome is unknown",
        '"name":"helper"',
        "not cleared",
      ]) {
        if (stored.includes(sign)) met.add(sign);
      }
    }
  }
  assert.equal(met.size, 6, `the scripts met only ${[...met]}`);
});
