import assert from "node:assert/strict";
import { test } from "node:test";
import { bin, run } from "../support/programs.mjs";

const tarball = process.env.AGENTFOLD_TARBALL;
assert.ok(tarball, "Set AGENTFOLD_TARBALL to the tarball's path, or use `npm test -- runtimes`.");

test("publint finds no error and no warning", async () => {
  await assert.doesNotReject(run(bin("publint"), [tarball, "--strict"]));
});

test("every import has types that resolve, for ES modules and bundlers", async () => {
  const options = ["--profile=esm-only", "--no-definitely-typed", "--exclude-entrypoints=agentfold.wasm"];
  await assert.doesNotReject(run(bin("attw"), [tarball, ...options]));
});
