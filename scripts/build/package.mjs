// Builds the package into pkg/.

import { existsSync } from "node:fs";
import { appendFile, cp, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { buildEnvironment, buildRequirements, root, runQuietly } from "../toolchain/index.mjs";
import { say } from "../toolchain/status.mjs";
import { readConfig } from "./config.mjs";
import { fingerprintSources } from "./fingerprint.mjs";
import { toFactory } from "./glue.mjs";
import { toInlineModule } from "./inline.mjs";
import { versionSection } from "./version.mjs";

const bindings = join(root, "target", "bindings");
const stamp = join(root, "target", "package-fingerprint");

/** What `buildPackage` would install, and the compile itself, for the plan of a run. */
export async function packageRequirements(env) {
  const compile = {
    name: "agentfold",
    isMet: await wasBuiltFrom(await fingerprintSources()),
    isRoutine: true,
    sources: [{ origin: "from source", destination: root, seconds: 60 }],
  };
  return [...buildRequirements(env), compile];
}

/** Installs the build's tools, and builds unless the package is up to date. */
export async function buildPackage(base) {
  const env = await buildEnvironment(base);
  const config = await readConfig();
  const output = join(root, config.build["out-dir"]);
  const fingerprint = await fingerprintSources();
  if ((await wasBuiltFrom(fingerprint)) && existsSync(join(output, "index.js"))) return;

  say("Compiling agentfold");
  await rm(stamp, { force: true });
  await rm(output, { recursive: true, force: true });
  await mkdir(output);
  await compileCore(config, output, `agentfold-${fingerprint.slice(0, 8)}`, env);
  await runQuietly("tsc", ["--outDir", output], { env });
  // tsc emits declarations that import these, and does not copy them.
  for (const name of ["agentfold.d.ts", "glue.d.ts"]) await cp(join(bindings, name), join(output, name));
  await writeFile(stamp, fingerprint);
}

async function wasBuiltFrom(fingerprint) {
  return existsSync(stamp) && (await readFile(stamp, "utf8")) === fingerprint;
}

async function compileCore(config, output, version, env) {
  // Imported late, since a fresh clone must first install what it imports.
  const { stageCrate } = await import("./crate.mjs");

  const options = [
    "--mode",
    "no-install",
    "--no-pack",
    "--target",
    config.build.target,
    "--out-dir",
    bindings,
  ];
  await runQuietly("wasm-pack", ["--quiet", "build", await stageCrate(), "--release", ...options], {
    // Unlike RUSTFLAGS, this takes a path with spaces.
    env: { ...env, CARGO_ENCODED_RUSTFLAGS: [...config.build.rustflags, hideCargoHome(env)].join("\x1f") },
  });

  const binary = join(output, "agentfold.wasm");
  const compiled = join(bindings, "agentfold_bg.wasm");
  await runQuietly("wasm-opt", [...config["wasm-opt"].flags, compiled, "-o", binary], { env });
  await appendFile(binary, versionSection(version));
  await writeFile(join(output, "binary.js"), toInlineModule(await readFile(binary)));
  const glue = await readFile(join(bindings, "agentfold_bg.js"), "utf8");
  await writeFile(join(output, "glue.js"), toFactory(glue, version));
  await cp(join(root, "scripts", "build", "declarations"), bindings, { recursive: true });
}

/** Panics name their source files, which must not tell of the machine that built the binary. */
function hideCargoHome(env) {
  const cargoHome = env.CARGO_HOME || join(homedir(), ".cargo");
  return `--remap-path-prefix=${cargoHome}=cargo`;
}
