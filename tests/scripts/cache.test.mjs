import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, symlink } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { temporaryDirectory } from "./temporary-directory.mjs";

// The module reads this setting when it is loaded.
process.env.AGENTFOLD_CACHE = temporaryDirectory();
const { cachePath, ensureCached, isCached } = await import("../../scripts/toolchain/cache.mjs");

test("an entry is installed once, even for callers that overlap", async (t) => {
  const install = t.mock.fn((directory) => mkdir(directory));
  const ensure = () => ensureCached("shared", install);
  assert.deepEqual(await Promise.all([ensure(), ensure()]), [cachePath("shared"), cachePath("shared")]);
  await ensure();
  assert.equal(install.mock.callCount(), 1);
});

test("an unfinished entry does not count, and the next install starts afresh", async () => {
  const failHalfway = async (directory) => {
    await mkdir(join(directory, "leftover"), { recursive: true });
    throw new Error("disk full");
  };
  await assert.rejects(ensureCached("unfinished", failHalfway), /disk full/);
  assert.equal(isCached("unfinished"), false);

  const directory = await ensureCached("unfinished", mkdir);
  assert.equal(isCached("unfinished"), true);
  assert.equal(existsSync(join(directory, "leftover")), false);
});

test("the lock of an installer that was killed is taken over", async () => {
  const { pid } = spawnSync(process.execPath, ["--version"]);
  await symlink(String(pid), `${cachePath("abandoned")}.lock`);
  await ensureCached("abandoned", mkdir);
  assert.equal(isCached("abandoned"), true);
});
