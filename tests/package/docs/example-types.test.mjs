// Each example in the shipped manual compiles as it stands, with nothing declared for it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { isShipped } from "./support/installed.mjs";
import { examplesOn, PAGES, ROOT } from "./support/manual.mjs";
import { createProject } from "./support/project.mjs";

const TSC = fileURLToPath(new URL("node_modules/.bin/tsc", ROOT));

const scripts = PAGES.filter(isShipped)
  .flatMap(examplesOn)
  .filter(({ language }) => language !== "html");

test("every script in the manual is TypeScript", () => {
  const untyped = scripts.filter(({ language }) => !["ts", "tsx"].includes(language));
  assert.deepEqual(untyped, []);
});

test("the examples compile with the strict options of `tsc --init`", async (t) => {
  const files = {};
  for (const { place, project } of scripts) {
    for (const [name, code] of Object.entries(project)) files[`${place.replace(":", "-")}/${name}`] = code;
  }
  const cwd = await createProject(t, files);

  for (const args of [["--init", "--types", "node", "--noEmit"], []]) {
    const { status, stdout, error } = spawnSync(TSC, args, { cwd, encoding: "utf8" });
    assert.equal(status, 0, error ?? stdout);
  }
});
