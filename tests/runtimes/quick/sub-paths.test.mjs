// A sub-path costs nothing unless it is imported, and brings no second copy of the binary to a user of `slim`.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { posix } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { project } from "../support/programs.mjs";

const manifest = createRequire(import.meta.url)("agentfold/package.json");

const PACKAGE = "node_modules/agentfold";
const NOT_SUB_PATHS = [".", "./slim", "./agentfold.wasm", "./package.json"];
const SUB_PATHS = Object.entries(manifest.exports)
  .filter(([key]) => !NOT_SUB_PATHS.includes(key))
  .map(([key, target]) => ({
    specifier: posix.join("agentfold", key),
    file: posix.normalize(target.default ?? target),
  }));

/** The package's files that a bundler reads for `specifier`, before it shakes any out. */
async function filesBehind(specifier) {
  const { metafile } = await build({
    stdin: { contents: `export * from "${specifier}";`, resolveDir: project },
    absWorkingDir: project,
    bundle: true,
    format: "esm",
    // Only the file store may import Node's modules.
    platform: specifier === "agentfold/stores/file" ? "node" : "browser",
    external: Object.keys(manifest.peerDependencies),
    metafile: true,
    write: false,
  });
  return Object.keys(metafile.inputs).map((path) => posix.relative(PACKAGE, path));
}

function belongsToMainEntry(file) {
  return file === "pkg/index.js" || file === "pkg/binary.js" || file.startsWith("pkg/entries/");
}

for (const { specifier, file } of SUB_PATHS) {
  test(`${specifier} bundles without the main entry or the binary`, async () => {
    const files = await filesBehind(specifier);
    assert.ok(files.includes(file));
    assert.deepEqual(files.filter(belongsToMainEntry), []);
  });
}

test("the main entry brings the binary, and nothing from a sub-path's folder", async () => {
  const files = await filesBehind("agentfold");
  const folders = SUB_PATHS.map(({ file }) => `${file.split("/", 2).join("/")}/`);
  const belongsToSubPath = (file) => folders.some((folder) => file.startsWith(folder));

  assert.ok(files.includes("pkg/binary.js"));
  assert.deepEqual(files.filter(belongsToSubPath), []);
});
