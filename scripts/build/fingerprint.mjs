import { createHash } from "node:crypto";
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { root } from "../toolchain/index.mjs";

const SOURCES = [
  "Cargo.lock",
  "Cargo.toml",
  "package.json",
  "pkg-template",
  "scripts/build",
  "search/Cargo.toml",
  "search/src",
  "src",
  "tsconfig.json",
  "wasm-pack.toml",
];

/** A hash of everything that the package is built from. */
export async function fingerprintSources() {
  const hash = createHash("sha256");
  async function add(path) {
    const absolute = join(root, path);
    if (!(await stat(absolute)).isDirectory()) {
      hash.update(`${path}\0`).update(await readFile(absolute));
      return;
    }
    for (const name of (await readdir(absolute)).sort()) await add(`${path}/${name}`);
  }
  for (const path of SOURCES) await add(path);
  return hash.digest("hex");
}
