import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Agent } from "agentfold";
import { testModel } from "agentfold/testing";
import { collect, ofType } from "../support/events.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { deferred } from "../support/waiting.mjs";

/** Calls the tools a to e in one step. Gives "a" where a starts, and "A" where it ends. */
async function trace({ scheduling, serial }) {
  const names = [..."abcde"];
  let marks = "";
  const traced = (name) => async () => {
    marks += name;
    await nextTurn();
    marks += name.toUpperCase();
  };
  const tools = names.map((name) => simpleTool(name, traced(name), { serial: name === serial }));
  await new Agent({ model: testModel([calling(...names), { text: "Done" }]), tools, scheduling }).run("Go")
    .result;
  return marks;
}

test("a step's calls overlap by default", async () => {
  assert.equal(await trace({}), "abcdeABCDE");
});

test("under serial scheduling, each call waits for the one before", async () => {
  assert.equal(await trace({ scheduling: "serial" }), "aAbBcCdDeE");
});

test("a serial tool overlaps no other call, while the others still overlap", async () => {
  assert.equal(await trace({ serial: "c" }), "abABcCdeDE");
});

test("results are announced as they end, and enter the context in call order", async () => {
  const released = deferred();
  const tools = [simpleTool("slow", () => released.promise), simpleTool("fast", () => "first")];
  const run = new Agent({ model: testModel([calling("slow", "fast"), { text: "Done" }]), tools }).run("Go");
  const events = await collect(run, ({ type }) => {
    if (type === "tool_result") released.resolve("second");
  });

  const announced = ofType(events, "tool_result").map(({ id }) => id);
  const stored = (await run.result).context.messages.flatMap(({ toolCallId }) => toolCallId ?? []);
  assert.deepEqual(announced, ["fast", "slow"]);
  assert.deepEqual(stored, ["slow", "fast"]);
});
