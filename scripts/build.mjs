// Builds the package into pkg/, unless it is up to date. It prints to stderr only, since `npm pack` runs it
// and others read that command's output.

import { appendFile, cp, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { readConfig } from "./build/config.mjs";
import { fingerprintSources } from "./build/fingerprint.mjs";
import { toFactory } from "./build/glue.mjs";
import { toInlineModule } from "./build/inline.mjs";
import { versionSection } from "./build/version.mjs";
import { buildEnvironment, root, run } from "./toolchain/index.mjs";

const bindings = join(root, "target", "bindings");
const stamp = join(root, "target", "package-fingerprint");

async function build() {
  const env = await buildEnvironment();
  const config = await readConfig();
  const output = join(root, config.build["out-dir"]);
  const fingerprint = await fingerprintSources();
  const [built, index] = await Promise.allSettled([
    readFile(stamp, "utf8"),
    readFile(join(output, "index.js")),
  ]);
  if (built.value === fingerprint && index.status === "fulfilled") return;

  await rm(stamp, { force: true });
  await rm(output, { recursive: true, force: true });
  await mkdir(output);
  await compileCore(config, output, `agentfold-${fingerprint.slice(0, 8)}`, env);
  await run("tsc", ["--outDir", output], { env });
  // tsc emits declarations that import these, and does not copy them.
  for (const name of ["agentfold.d.ts", "glue.d.ts"]) await cp(join(bindings, name), join(output, name));
  await writeFile(stamp, fingerprint);
}

async function compileCore(config, output, version, env) {
  // Imported late, since a fresh clone must first install what it imports.
  const { stageCrate } = await import("./build/crate.mjs");

  const options = [
    "--mode",
    "no-install",
    "--no-pack",
    "--target",
    config.build.target,
    "--out-dir",
    bindings,
  ];
  await run("wasm-pack", ["build", await stageCrate(), "--release", ...options], {
    // Unlike RUSTFLAGS, this takes a path with spaces.
    env: { ...env, CARGO_ENCODED_RUSTFLAGS: [...config.build.rustflags, hideCargoHome(env)].join("\x1f") },
  });

  const binary = join(output, "agentfold.wasm");
  const compiled = join(bindings, "agentfold_bg.wasm");
  await run("wasm-opt", [...config["wasm-opt"].flags, compiled, "-o", binary], { env });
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

try {
  await build();
} catch (error) {
  console.error(`The build failed: ${error.message}`);
  process.exitCode = 1;
}
