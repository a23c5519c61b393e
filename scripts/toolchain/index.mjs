// The tools that build and test agentfold: what is already installed where that will do, and otherwise
// a copy in the cache directory. These modules run before `npm ci`, so they import nothing from npm.

import { join } from "node:path";
import { browser, withBrowser } from "./browser.mjs";
import { nodeModules } from "./node-modules.mjs";
import { root } from "./paths.mjs";
import { prependPath } from "./programs.mjs";
import { provide } from "./requirement.mjs";
import { rust, withRust } from "./rust.mjs";
import { wasmBindgen } from "./wasm-bindgen.mjs";
import { wasmPack } from "./wasm-pack.mjs";

export { firefox, withFirefox } from "./firefox.mjs";
export { nodeVersions, withNodeVersions } from "./node-versions.mjs";
export { cacheDirectory } from "./paths.mjs";
export { announce } from "./plan.mjs";
export { postgresRequirements, providePostgres } from "./postgres.mjs";
export { run, runQuietly } from "./programs.mjs";
export { WASM_TARGET } from "./rust.mjs";
export { nodeModules, provide, root };

const LINTERS = ["rustfmt", "clippy"];

/** What `buildEnvironment` needs. */
export function buildRequirements(env) {
  return [rust(env, []), ...buildTools(env)];
}

/** What `testEnvironment` needs. */
export function testRequirements(env) {
  return [browser(env), rust(env, LINTERS), ...buildTools(env)];
}

/** Extends `base` with cargo and its Wasm target, wasm-pack, wasm-bindgen and the root's npm tools. */
export async function buildEnvironment(base) {
  return withBuildTools(await withRust(base, []));
}

/** The build environment, plus rustfmt, clippy, CHROMIUM and CHROMEDRIVER. */
export async function testEnvironment(base) {
  // The browser comes first: its absence should not be reported after minutes of compiling.
  const env = await withBrowser(base);
  return withBuildTools(await withRust(env, LINTERS));
}

function buildTools(env) {
  return [nodeModules("."), wasmPack(env), wasmBindgen(env)];
}

/** `base` must have cargo, since a tool may have to be compiled. */
async function withBuildTools(base) {
  const tools = buildTools(base);
  await Promise.all(tools.map(provide));
  const bins = tools.map((tool) => tool.bin).filter(Boolean);
  return prependPath(base, join(root, "node_modules", ".bin"), ...bins);
}
