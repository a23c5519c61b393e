// Provides a Rust toolchain that compiles to WebAssembly.

import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { cachedBin, isCached } from "./cache.mjs";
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
import { provide } from "./requirement.mjs";

export const WASM_TARGET = "wasm32-unknown-unknown";
const CONDA_VERSION = "1.96.0";
const CONDA_ENTRY = `rust-${CONDA_VERSION}`;
const CONDA_PACKAGES = [`rust=${CONDA_VERSION}`, `rust-std-${WASM_TARGET}=${CONDA_VERSION}`];
const CARGO_SUBCOMMANDS = { rustfmt: "fmt", clippy: "clippy" };

/** The requirement of cargo, the Wasm target and `components` ("rustfmt", "clippy"). */
export function rust(base, components) {
  const env = withCargoHome(base);
  const repairs = neededRustupCommands(env, components);
  const additions = repairs.map((args) => args.at(-1));
  return {
    name: onlyAdd(repairs) ? `Rust's ${additions.join(" and ")}` : "Rust",
    // A toolchain in the cache means that rustup failed before: do not wait for it to fail again.
    isMet: repairs.length === 0 || isCached(CONDA_ENTRY),
    sources: [fromRustup(repairs, components, env), fromCondaForge(CONDA_ENTRY, CONDA_PACKAGES, 60)],
    advice: repairAdvice(repairs, env),
  };
}

/** Extends `base` with cargo, the Wasm target and `components`. */
export async function withRust(base, components) {
  await provide(rust(base, components));
  const env = withCargoHome(base);
  const isOwnReady = neededRustupCommands(env, components).length === 0;
  return isOwnReady ? env : prependPath(env, cachedBin(CONDA_ENTRY));
}

/** A shell that was open while rustup installed does not have this on its PATH yet. */
function withCargoHome(env) {
  return appendPath(env, join(env.CARGO_HOME || join(homedir(), ".cargo"), "bin"));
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

function fromRustup(commands, components, env) {
  async function install() {
    for (const args of commands) await runQuietly("rustup", args, { env });
    // rustup also succeeds if the files are lost, or if the `rustc` on the PATH is not one of its own.
    if (neededRustupCommands(env, components).length > 0) {
      throw new Error("rustup says that it is installed, but the compiler does not have it.");
    }
  }

  const obstacle = rustupObstacle(commands, env);
  return { origin: "with rustup", destination: "your Rust toolchain", seconds: 15, obstacle, install };
}

function rustupObstacle(commands, env) {
  if (!findProgram("rustup", env)) return "It is not on your PATH.";
  if (!onlyAdd(commands)) return "That would change your compiler, which is your decision.";
  return undefined;
}

function onlyAdd(commands) {
  return commands.every(([, verb]) => verb === "add");
}

function repairAdvice(commands, env) {
  const first = findProgram("rustup", env) ? "Run" : "Install rustup (https://rustup.rs), then run";
  const lines = commands.map((args) => `  rustup ${args.join(" ")}`);
  return [`This Rust toolchain cannot build agentfold yet. ${first}:`, ...lines].join("\n");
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
