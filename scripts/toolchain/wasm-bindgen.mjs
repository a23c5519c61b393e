import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cachedBin, isCached } from "./cache.mjs";
import { fromCrate } from "./crates.mjs";
import { root } from "./paths.mjs";
import { versionOf } from "./programs.mjs";
import { fromRelease } from "./release.mjs";

const PROGRAMS = ["wasm-bindgen", "wasm-bindgen-test-runner"];

/** Update this with Cargo.lock. The release has each checksum beside its archive, in a .sha256sum file. */
const RELEASED = "0.2.130";
const RELEASE = {
  repository: "wasm-bindgen/wasm-bindgen",
  tag: RELEASED,
  programs: PROGRAMS,
  version: RELEASED,
  archives: {
    "linux-x64": {
      file: `wasm-bindgen-${RELEASED}-x86_64-unknown-linux-musl.tar.gz`,
      sha256: "9687f3bb551b9f66f37ed32a40d7913a00f7962db653054e56857bc306c3227f",
    },
    "linux-arm64": {
      file: `wasm-bindgen-${RELEASED}-aarch64-unknown-linux-musl.tar.gz`,
      sha256: "99ffc93ce80081b91632e2b539b782821a8f3439ab0fddc645287462b2f55d3d",
    },
    "darwin-x64": {
      file: `wasm-bindgen-${RELEASED}-x86_64-apple-darwin.tar.gz`,
      sha256: "eb209c115b7cb95832423c1aa3f4d06d6c53f63ef74fc4b6fb79ef0b2eea5f10",
    },
    "darwin-arm64": {
      file: `wasm-bindgen-${RELEASED}-aarch64-apple-darwin.tar.gz`,
      sha256: "b90ddb9357f584b1af897d58ad77e4cce2b48fc17e2a967bc249a87f72809444",
    },
  },
};

/** The default feature is TLS, for a WebDriver server on another machine. */
const CARGO_OPTIONS = ["--no-default-features", ...PROGRAMS.flatMap((program) => ["--bin", program])];

/**
 * The requirement of wasm-bindgen's programs, which only read what their own version of the crate wrote.
 * Its `bin` is the directory to add to the PATH, unless the programs there will do.
 */
export function wasmBindgen(env) {
  const version = lockedVersion();
  const entry = `wasm-bindgen-${version}`;
  const isOnPath = PROGRAMS.every((program) => versionOf(program, env) === version);
  const crate = { crate: "wasm-bindgen-cli", version, options: CARGO_OPTIONS, seconds: 60 };
  const compiled = fromCrate(entry, crate, env);
  return {
    name: `wasm-bindgen ${version}`,
    isMet: isOnPath || isCached(entry),
    bin: isOnPath ? undefined : cachedBin(entry),
    sources: version === RELEASED ? [fromRelease(entry, RELEASE), compiled] : [compiled],
  };
}

function lockedVersion() {
  const lockFile = readFileSync(join(root, "Cargo.lock"), "utf8");
  const version = lockFile.match(/^name = "wasm-bindgen"\s+version = "(.+)"/m)?.[1];
  if (!version) throw new Error("Cargo.lock names no version of wasm-bindgen.");
  return version;
}
