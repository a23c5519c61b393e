// How one source follows another, shown on the tool that has all three. GitHub is out of reach, and scripts stand in
// for micromamba and cargo.

import assert from "node:assert/strict";
import { test } from "node:test";
import { machineWith } from "./machine.mjs";
import { startScript } from "./script.mjs";

const BROKEN_MICROMAMBA = "echo nothing provides wasm-pack >&2; exit 1";
const BROKEN_CARGO =
  'case "$*" in *--locked) echo a locked version is missing;; *) echo no linker;; esac; exit 101';
const CARGO_WITHOUT_LOCKED_VERSIONS = `
  case "$*" in *--locked) echo error: a locked version is missing >&2; exit 101;; esac
  while [ "$1" != --root ]; do shift; done
  /bin/mkdir "$2"`;

async function provideWasmPack() {
  const { runCommand } = await import("./scripts/command.mjs");
  const { provide } = await import("./scripts/toolchain/requirement.mjs");
  const { wasmPack } = await import("./scripts/toolchain/wasm-pack.mjs");
  globalThis.fetch = () => Promise.reject(new Error("no route to the host"));
  await runCommand(() => provide(wasmPack(process.env)));
}

function provideOn(machine) {
  return startScript(provideWasmPack, undefined, machine).ended;
}

test("failures that another attempt makes up for are not told, and the next run is silent", async () => {
  const machine = machineWith({ micromamba: BROKEN_MICROMAMBA, cargo: CARGO_WITHOUT_LOCKED_VERSIONS });
  const first = await provideOn(machine);
  assert.equal(first.code, 0);
  assert.equal(first.stdout, "");
  assert.deepEqual(first.stderr.trim().split("\n"), [
    "Installing wasm-pack 0.14.0 from GitHub",
    "Installing wasm-pack 0.14.0 from conda-forge instead",
    "Installing wasm-pack 0.14.0 from source instead",
  ]);

  const second = await provideOn(machine);
  assert.equal(second.stderr, "");
});

test("when every source fails, each attempt's reason is told", async () => {
  const { code, stderr } = await provideOn(
    machineWith({ micromamba: BROKEN_MICROMAMBA, cargo: BROKEN_CARGO }),
  );
  assert.equal(code, 1);
  assert.match(stderr, /no route to the host/);
  assert.match(stderr, /nothing provides wasm-pack/);
  assert.match(stderr, /a locked version is missing/);
  assert.match(stderr, /no linker/);
});

test("a source that this machine lacks is not tried, and is explained if the others fail", async () => {
  const { stderr } = await provideOn(machineWith({ cargo: BROKEN_CARGO }));
  assert.doesNotMatch(stderr, /Installing .* from conda-forge/);
  assert.match(stderr, /from conda-forge: None of micromamba, mamba, conda is on your PATH/);
});

test("a later version on the PATH is used as it is", async () => {
  const { code, stderr } = await provideOn(machineWith({ "wasm-pack": "echo wasm-pack 0.15.0" }));
  assert.equal(code, 0);
  assert.equal(stderr, "");
});
