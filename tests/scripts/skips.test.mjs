import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readSkip } from "../../scripts/test/cargo.mjs";
import { describeSkips } from "../../scripts/test/skips.mjs";
import { startScript } from "./script.mjs";
import { temporaryDirectory } from "./temporary-directory.mjs";

test("a run with no skips says so", () => {
  assert.equal(describeSkips([]), "Nothing was skipped.");
});

test("skips are told in one line, by reason: stages and single tests by name, and more tests by count", () => {
  const line = describeSkips([
    { stage: "docs", reason: "not chosen" },
    { stage: "size", reason: "not chosen" },
    { stage: "rust", test: "first", reason: "no data" },
    { stage: "node", test: "a lock", reason: "it needs\nLinux" },
    { stage: "rust", test: "second", reason: "no data" },
  ]);
  assert.equal(
    line,
    'Skipped: docs, size (not chosen); 2 tests in rust (no data); "a lock" in node (it needs Linux).',
  );
});

test("cargo's output tells of ignored tests, and of those without their data", () => {
  assert.deepEqual(readSkip("test a::b ... ignored"), { test: "a::b", reason: "marked #[ignore]" });
  assert.deepEqual(readSkip("test a::b ... ignored, slow"), { test: "a::b", reason: "slow" });
  assert.deepEqual(readSkip("skipped a::b, which reads wire/features: no data"), {
    test: "a::b",
    reason: "no data",
  });
  assert.equal(readSkip("test a::is_ignored ... ok"), undefined);
  assert.equal(readSkip("test result: ok. 3 passed; 0 failed; 1 ignored"), undefined);
});

const MIXED_TESTS = `
  import { test } from "node:test";
  test("passes", () => {});
  test("fails", () => Promise.reject(new Error("broken")));
  test("by option", { skip: "no data" }, () => {});
  test("from within", (t) => t.skip());
  test("outer", (t) => t.test("unfinished", { todo: "later" }, () => Promise.reject(new Error("not yet"))));
`;

test("node:test's skips and todos are collected, though a test fails", async () => {
  async function main(folder) {
    const { testWithNode } = await import("./scripts/test/node.mjs");
    const skips = [];
    const context = { env: process.env, timeoutMs: 60_000, onSkip: (skip) => skips.push(skip) };
    await testWithNode(folder, context).catch(() => console.error(JSON.stringify(skips)));
  }

  const folder = temporaryDirectory();
  writeFileSync(join(folder, "mixed.test.mjs"), MIXED_TESTS);
  const { stderr } = await startScript(main, folder).ended;
  assert.deepEqual(JSON.parse(stderr), [
    { test: "by option", reason: "no data" },
    { test: "from within", reason: "no reason given" },
    { test: "unfinished", reason: "to do: later" },
  ]);
});
