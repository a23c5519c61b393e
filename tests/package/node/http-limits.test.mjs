import assert from "node:assert/strict";
import { test } from "node:test";
import { runProgram } from "../support/program.mjs";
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
