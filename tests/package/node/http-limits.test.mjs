import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { PROTOCOLS } from "../support/chat-clients.mjs";
import { endpoint, talkTo } from "../support/endpoint.mjs";
import { runProgram } from "../support/program.mjs";
import { serve } from "../support/server.mjs";
import { calling, simpleTool } from "../support/tools.mjs";
import { deferred } from "../support/waiting.mjs";
import { CASES } from "./fixtures/large-requests.mjs";

async function runCases(fixture) {
  const { CASES } = await import(fixture);
  for (const [name, check] of Object.entries(CASES)) {
    await check();
    console.log(name);
  }
}

test("the endpoint's limits hold in a heap of 80 MB", async () => {
  const fixture = new URL("fixtures/large-requests.mjs", import.meta.url);
  const { stdout } = await runProgram(runCases, fixture, ["--max-old-space-size=80"]);
  assert.deepEqual(stdout.trim().split("\n"), Object.keys(CASES));
});

/** Fourteen results of 1.5 MB in one step. */
function bulkyEndpoint(protocol, hooks) {
  const tools = [simpleTool("read", () => "x".repeat(1.5 * 2 ** 20))];
  return endpoint(protocol, [calling(...Array(14).fill("read")), { text: "Done." }], { tools, hooks });
}

for (const protocol of Object.keys(PROTOCOLS)) {
  test(`${protocol}: a step's large results do not make a client that reads at full speed too slow`, async (t) => {
    const origin = await serve(t, bulkyEndpoint(protocol).handler);
    const reply = await (await talkTo(protocol, origin).ask("Go.")).text();
    assert.match(reply.slice(-1000), /"Done\."/);
  });
}

test("a client that leaves such results unread for ten seconds is dropped", async (t) => {
  t.mock.timers.enable({ apis: ["Date"] });
  const ended = deferred();
  async function beforeStep({ step }) {
    await nextTurn();
    if (step === 2) t.mock.timers.tick(10_001);
  }
  const response = await bulkyEndpoint("ai-sdk", { beforeStep, afterRun: ended.resolve }).ask("Go.");
  await ended.promise;
  assert.match((await response.text()).slice(-1000), /reads too slowly/);
});
