// Provides a Rust toolchain that compiles to WebAssembly.

import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isCached } from "./cache.mjs";
import { fromCondaForge } from "./conda.mjs";
import { root } from "./paths.mjs";
import {
  appendPath,
  findProgram,
  isAtLeast,
  outputOf,
  prependPath,
  runQuietly,
  versionOf,
} from "./programs.mjs";

export const WASM_TARGET = "wasm32-unknown-unknown";
const CONDA_VERSION = "1.96.0";
const CONDA_ENTRY = `rust-${CONDA_VERSION}`;
const CONDA_PACKAGES = [`rust=${CONDA_VERSION}`, `rust-std-${WASM_TARGET}=${CONDA_VERSION}`];
const CARGO_SUBCOMMANDS = { rustfmt: "fmt", clippy: "clippy" };

/** Extends `base` with cargo, the Wasm target and `components` ("rustfmt", "clippy"). */
export async function withRust(base, components) {
  // A shell that was open while rustup installed does not have this on its PATH yet.
  const env = appendPath(base, join(base.CARGO_HOME || join(homedir(), ".cargo"), "bin"));

  const repairs = neededRustupCommands(env, components);
  if (repairs.length === 0) return env;

  // A toolchain in the cache means that rustup failed before: do not wait for it to fail again.
  if (!isCached(CONDA_ENTRY) && (await addWithRustup(repairs, env))) return env;

  const bin = await fromCondaForge(CONDA_ENTRY, CONDA_PACKAGES);
  if (bin) return prependPath(env, bin);

  const first = findProgram("rustup", env) ? "Run" : "Install rustup (https://rustup.rs), then run";
  const commands = repairs.map((args) => `  rustup ${args.join(" ")}`);
  throw new Error([`This Rust toolchain cannot build agentfold yet. ${first}:`, ...commands].join("\n"));
}

/** The arguments of each rustup command that the toolchain needs. Empty if it is ready. */
function neededRustupCommands(env, components) {
  const commands = [];
  if (!isAtLeast(versionOf("rustc", env), minimumVersion())) {
    commands.push(["update", "stable"], ["override", "set", "stable"]);
  }
  if (!hasTarget(env)) commands.push(["target", "add", WASM_TARGET]);
  for (const component of components) {
    if (!hasComponent(component, env)) commands.push(["component", "add", component]);
  }
  return commands;
}

/** Whether rustup made the toolchain ready. It only adds: changing the compiler is the user's decision. */
async function addWithRustup(commands, env) {
  const onlyAdds = commands.every(([, verb]) => verb === "add");
  if (!onlyAdds || !findProgram("rustup", env)) return false;
  try {
    for (const args of commands) {
      console.error(`Adding to your Rust toolchain: rustup ${args.join(" ")}`);
      await runQuietly("rustup", args, { env });
    }
    return true;
  } catch (error) {
    console.error(error.message);
    return false;
  }
}

function minimumVersion() {
  const manifest = readFileSync(join(root, "Cargo.toml"), "utf8");
  return manifest.match(/^rust-version\s*=\s*"(.+?)"/m)?.[1] ?? "1";
}

function hasTarget(env) {
  const directory = outputOf("rustc", ["--print", "target-libdir", "--target", WASM_TARGET], env);
  return directory !== undefined && existsSync(directory);
}

function hasComponent(component, env) {
  return outputOf("cargo", [CARGO_SUBCOMMANDS[component], "--version"], env) !== undefined;
}
