// Cargo skips link-time optimisation for a library that is an rlib too, as the tests need it to be, and wasm-pack
// cannot ask for one crate type. So wasm-pack is given a copy of the manifest, which makes the binary 8% smaller.

import { copyFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parse, stringify } from "smol-toml";
import { root } from "../toolchain/index.mjs";

/** Gives the directory of a crate with the same source, that is a cdylib alone and holds the npm binding. */
export async function stageCrate() {
  const directory = join(root, "target", "crate");
  const manifest = parse(await readFile(join(root, "Cargo.toml"), "utf8"));
  manifest.lib = { path: "../../src/lib.rs", "crate-type": ["cdylib"] };
  manifest.features.default = ["js"];
  manifest.workspace = {};
  await mkdir(directory, { recursive: true });
  await writeFile(join(directory, "Cargo.toml"), stringify(manifest));
  await copyFile(join(root, "Cargo.lock"), join(directory, "Cargo.lock"));
  return directory;
}
