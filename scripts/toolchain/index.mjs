// The tools that build and test agentfold: what is already installed where that will do, and otherwise
// a copy in the cache directory. These modules run before `npm ci`, so they import nothing from npm.

import { join } from "node:path";
import { withBrowser } from "./browser.mjs";
import { ensureNodeModules } from "./node-modules.mjs";
import { root } from "./paths.mjs";
import { prependPath } from "./programs.mjs";
import { withRust } from "./rust.mjs";
import { withWasmBindgen, withWasmPack } from "./wasm-tools.mjs";

export { withFirefox } from "./firefox.mjs";
export { withNodeVersions } from "./node-versions.mjs";
export { cacheDirectory } from "./paths.mjs";
export { run } from "./programs.mjs";
export { WASM_TARGET } from "./rust.mjs";
export { ensureNodeModules, root };

/** An environment with cargo and its Wasm target, wasm-pack, wasm-bindgen and the root's npm tools. */
export async function buildEnvironment() {
  return withBuildTools(await withRust(process.env, []));
}

/** The build environment, plus rustfmt, clippy, CHROMIUM and CHROMEDRIVER. */
export async function testEnvironment() {
  // The browser comes first: its absence should not be reported after minutes of compiling.
  const env = await withBrowser(process.env);
  return withBuildTools(await withRust(env, ["rustfmt", "clippy"]));
}

async function withBuildTools(base) {
  await ensureNodeModules(root);
  const env = await withWasmBindgen(await withWasmPack(base));
  return prependPath(env, join(root, "node_modules", ".bin"));
}
