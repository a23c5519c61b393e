// Provides wasm-pack and wasm-bindgen. Either may have to be compiled, so `env` must have cargo.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cachePath, ensureCached } from "./cache.mjs";
import { fromCondaForge } from "./conda.mjs";
import { root } from "./paths.mjs";
import { isAtLeast, prependPath, runQuietly, versionOf } from "./programs.mjs";

const WASM_PACK_VERSION = "0.14.0";
const WASM_BINDGEN_PROGRAMS = ["wasm-bindgen", "wasm-bindgen-test-runner"];

/** Extends `env` with wasm-pack. */
export async function withWasmPack(env) {
  const entry = `wasm-pack-${WASM_PACK_VERSION}`;
  if (isAtLeast(versionOf("wasm-pack", env), WASM_PACK_VERSION)) return env;

  const bin =
    (await fromCondaForge(entry, [`wasm-pack=${WASM_PACK_VERSION}`])) ??
    (await fromCargo(entry, "wasm-pack", WASM_PACK_VERSION, env));
  return prependPath(env, bin);
}

/** Extends `env` with wasm-bindgen's programs, which only read what their own version of the crate wrote. */
export async function withWasmBindgen(env) {
  const version = lockedVersion("wasm-bindgen");
  const entry = `wasm-bindgen-${version}`;

  const candidates = [env, prependPath(env, join(cachePath(entry), "bin"))];
  const usable = candidates.find((candidate) =>
    WASM_BINDGEN_PROGRAMS.every((program) => versionOf(program, candidate) === version),
  );
  return usable ?? prependPath(env, await fromCargo(entry, "wasm-bindgen-cli", version, env));
}

/** Gives the `bin` directory of the cache entry `name`, which holds the programs of `crate`. */
async function fromCargo(name, crate, version, env) {
  const description = `${crate} ${version} (compiled once, which takes some minutes)`;
  const directory = await ensureCached(name, description, async (destination) => {
    const args = ["install", crate, "--version", version, "--root", destination];
    try {
      // The newest dependencies may need a newer Rust than the user's.
      await runQuietly("cargo", [...args, "--locked"], { env });
    } catch (error) {
      // A registry's mirror may lack a version that the crate's lock file names.
      console.error(`${error.message} Trying again with the newest dependencies.`);
      await runQuietly("cargo", args, { env });
    }
  });
  return join(directory, "bin");
}

function lockedVersion(crate) {
  const lockFile = readFileSync(join(root, "Cargo.lock"), "utf8");
  const version = lockFile.match(new RegExp(`^name = "${crate}"\\s+version = "(.+)"`, "m"))?.[1];
  if (!version) throw new Error(`Cargo.lock names no version of ${crate}.`);
  return version;
}
