import { cachedBin, isCached } from "./cache.mjs";
import { fromCondaForge } from "./conda.mjs";
import { fromCrate } from "./crates.mjs";
import { isAtLeast, versionOf } from "./programs.mjs";
import { fromRelease } from "./release.mjs";

const VERSION = "0.14.0";
const ENTRY = `wasm-pack-${VERSION}`;

const RELEASE = {
  repository: "wasm-bindgen/wasm-pack",
  tag: `v${VERSION}`,
  programs: ["wasm-pack"],
  version: VERSION,
  archives: {
    "linux-x64": {
      file: `wasm-pack-v${VERSION}-x86_64-unknown-linux-musl.tar.gz`,
      sha256: "278a8d668085821f4d1a637bd864f1713f872b0ae3a118c77562a308c0abfe8d",
    },
    "linux-arm64": {
      file: `wasm-pack-v${VERSION}-aarch64-unknown-linux-musl.tar.gz`,
      sha256: "5941c7b05060440ff37ee50fe9009a408e63fa5ba607a3b0736f5a887ec5f2ca",
    },
    "darwin-x64": {
      file: `wasm-pack-v${VERSION}-x86_64-apple-darwin.tar.gz`,
      sha256: "46b66072ee9912b53f83841aecb04479a60e0705f7bb8b6681b377a07a512a23",
    },
    "darwin-arm64": {
      file: `wasm-pack-v${VERSION}-aarch64-apple-darwin.tar.gz`,
      sha256: "9d0e70c6b229de18f0abfe910f2963e8f09ebae218250e9b09a1c3fdd955bef9",
    },
  },
};

/** The requirement of wasm-pack. Its `bin` is the directory to add to the PATH, unless the one there will do. */
export function wasmPack(env) {
  const isOnPath = isAtLeast(versionOf("wasm-pack", env), VERSION);
  return {
    name: `wasm-pack ${VERSION}`,
    isMet: isOnPath || isCached(ENTRY),
    bin: isOnPath ? undefined : cachedBin(ENTRY),
    sources: [
      fromRelease(ENTRY, RELEASE),
      fromCondaForge(ENTRY, [`wasm-pack=${VERSION}`], 5),
      fromCrate(ENTRY, { crate: "wasm-pack", version: VERSION, seconds: 60 }, env),
    ],
  };
}
