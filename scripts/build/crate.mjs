// Cargo skips link-time optimisation for a library that is an rlib too, as the tests need it to be, and wasm-pack
// cannot ask for one crate type. So wasm-pack is given a copy of the manifest, which makes the binary 8% smaller.

import { copyFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { parse, stringify } from "smol-toml";
import { root } from "../toolchain/index.mjs";

/** Gives the directory of a crate with the same source as `module`'s, that is a cdylib alone. */
export async function stageCrate(name, module) {
  const directory = join(root, "target", "crates", name);
  const manifest = await readManifest(module.crate);
  manifest.lib = { name, path: posix.join("../../..", module.crate, "src/lib.rs"), "crate-type": ["cdylib"] };
  manifest.features = { ...manifest.features, default: module.features };
  manifest.workspace = {};
  const { release } = (await readManifest(".")).profile;
  manifest.profile = { release: { ...release, ...module.profile } };
  await mkdir(directory, { recursive: true });
  await writeFile(join(directory, "Cargo.toml"), stringify(manifest));
  await copyFile(join(root, "Cargo.lock"), join(directory, "Cargo.lock"));
  return directory;
}

async function readManifest(crate) {
  return parse(await readFile(join(root, crate, "Cargo.toml"), "utf8"));
}
