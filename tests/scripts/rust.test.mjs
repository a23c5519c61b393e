import assert from "node:assert/strict";
import { test } from "node:test";
import { machineWith } from "./machine.mjs";
import { startScript } from "./script.mjs";

const RUSTC_WITHOUT_TARGET = 'case "$1" in --version) echo rustc 9.0.0;; *) echo /no/such/directory;; esac';

async function provideRust() {
  const { runCommand } = await import("./scripts/command.mjs");
  const { withRust } = await import("./scripts/toolchain/rust.mjs");
  await runCommand(() => withRust(process.env, []));
}

test("a rustup that succeeds without adding the target counts as failed", async () => {
  const machine = machineWith({ rustc: RUSTC_WITHOUT_TARGET, rustup: "exit 0" });
  const { code, stderr } = await startScript(provideRust, undefined, machine).ended;

  assert.equal(code, 1);
  assert.match(stderr, /with rustup: rustup says that it is installed, but the compiler does not have it/);
  assert.match(stderr, /from conda-forge/);
});
