// THIRD-PARTY-NOTICES against what goes into the package's binaries.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { readConfig } from "../../scripts/build/config.mjs";
import { root, WASM_TARGET } from "../../scripts/toolchain/index.mjs";

const NOTICES = "THIRD-PARTY-NOTICES";
/** Crates offer these as alternatives to the MIT licence. */
const NOT_CHOSEN = ["LICENSE-APACHE", "LICENSE-ZLIB"];

/** Line breaks and indentation do not count. */
function readWords(...path) {
  return readFileSync(join(...path), "utf8")
    .replace(/\s+/g, " ")
    .trim();
}

function cargo(...args) {
  return execFileSync("cargo", [...args, "--locked", "--quiet"], {
    cwd: root,
    encoding: "utf8",
    maxBuffer: 2 ** 26,
  });
}

/** Gives each as "NAME vVERSION". A macro's crate only runs in the compiler. */
function linkedInto({ crate, features }) {
  const tree = cargo(
    "tree",
    `--manifest-path=${crate}/Cargo.toml`,
    `--target=${WASM_TARGET}`,
    "--edges=normal,no-proc-macro",
    "--no-default-features",
    `--features=${features.join(",")}`,
    "--prefix=none",
  );
  return tree.match(/^\S+ v\S+/gm);
}

async function linkedCrates() {
  const linked = Object.values((await readConfig()).modules).flatMap(linkedInto);
  const metadata = cargo(
    "metadata",
    "--format-version=1",
    "--all-features",
    `--filter-platform=${WASM_TARGET}`,
  );
  const others = JSON.parse(metadata).packages.filter(({ source }) => source !== null);
  return others.filter(({ name, version }) => linked.includes(`${name} v${version}`));
}

/** Gives the text under the heading that names `crate`. */
function sectionOf(crate) {
  const sections = readFileSync(join(root, NOTICES), "utf8").split(/^=+\n/m);
  const namesIn = (section) => section.split("\n\n")[0].split(/[\s,]+/);
  const found = sections.find((section) => section.startsWith("Crates:") && namesIn(section).includes(crate));
  return found?.replace(/\s+/g, " ");
}

test("the notices name every crate that is linked in, with the text of its licence", async () => {
  const crates = await linkedCrates();
  assert.ok(crates.length > 0);
  for (const { name, manifest_path } of crates) {
    const folder = dirname(manifest_path);
    const section = sectionOf(name);
    assert.ok(section, `Add ${name} to ${NOTICES}, with its licence from ${folder}.`);

    const files = readdirSync(folder).filter(
      (file) => /^(LICEN[CS]E|NOTICE)/.test(file) && !NOT_CHOSEN.includes(file),
    );
    assert.ok(files.length > 0, `${name} has no MIT licence, nor any other that this test knows.`);
    for (const file of files) {
      assert.ok(section.includes(readWords(folder, file)), `Copy ${join(folder, file)} into ${NOTICES}.`);
    }
  }
});

test("the notices hold the licence of quickjs-wasi", () => {
  assert.ok(readWords(root, NOTICES).includes(readWords(root, "node_modules/quickjs-wasi/LICENSE")));
});

test("the notices are packed", () => {
  assert.ok(JSON.parse(readWords(root, "package.json")).files.includes(NOTICES));
});
