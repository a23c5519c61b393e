import assert from "node:assert/strict";
import { test } from "node:test";
import { fileStore } from "agentfold/stores/file";
import { temporaryDirectory } from "../../package/support/directory.mjs";
import { bun, deno, fixture, run } from "../support/programs.mjs";

const DENO_WITH_FILES = ["run", "--no-prompt", "--allow-read", "--allow-write"];

for (const [runtime, command, args, outcome] of [
  ["Bun", bun, [], /^busy$/],
  ["Deno", deno, [...DENO_WITH_FILES, "--allow-run"], /^busy$/],
  ["a Deno that may not ask about processes", deno, DENO_WITH_FILES, /^store: .*--allow-run/],
]) {
  test(`fileStore works in ${runtime}, and leaves Node its lock`, async (t) => {
    const directory = await temporaryDirectory(t);
    await fileStore(directory).lock("held");
    assert.match(await run(command, [...args, fixture("file-store.js"), directory]), outcome);
  });
}
