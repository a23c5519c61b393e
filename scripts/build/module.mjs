// Compiles one of the package's Wasm modules, as wasm-pack.toml describes it.

import { appendFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { root, runQuietly } from "../toolchain/index.mjs";
import { toFactory } from "./glue.mjs";
import { toInlineModule } from "./inline.mjs";
import { versionSection } from "./version.mjs";

/** Where tsc finds the declarations of what is generated. Its folders are those of pkg/. */
export const bindings = join(root, "target", "bindings");

/** Writes NAME.wasm, its copy as text and its glue. `version` is the mark of this build. */
export async function compileModule(config, name, version, env) {
  // Imported late, since a fresh clone must first install what it imports.
  const { stageCrate } = await import("./crate.mjs");
  const module = config.modules[name];
  const generated = join(bindings, module.folder);
  const output = join(root, config.build["out-dir"], module.folder);

  const options = [
    "--mode",
    "no-install",
    "--no-pack",
    "--target",
    config.build.target,
    "--out-dir",
    generated,
  ];
  await runQuietly(
    "wasm-pack",
    ["--quiet", "build", await stageCrate(name, module), "--release", ...options],
    {
      env: {
        ...env,
        // One for all modules, so that the macros are compiled once.
        CARGO_TARGET_DIR: env.CARGO_TARGET_DIR || join(root, "target", "crates", "target"),
        // Unlike RUSTFLAGS, this takes a path with spaces.
        CARGO_ENCODED_RUSTFLAGS: [...module.rustflags, hideCargoHome(env)].join("\x1f"),
      },
    },
  );

  await mkdir(output, { recursive: true });
  const binary = join(output, `${name}.wasm`);
  const compiled = join(generated, `${name}_bg.wasm`);
  await runQuietly("wasm-opt", [...module["wasm-opt"], compiled, "-o", binary], { env });
  await appendFile(binary, versionSection(version));
  await writeFile(join(output, "binary.js"), toInlineModule(await readFile(binary)));
  const glue = await readFile(join(generated, `${name}_bg.js`), "utf8");
  await writeFile(join(output, "glue.js"), toFactory(glue, name, version));
}

/** Panics name their source files, which must not tell of the machine that built the binary. */
function hideCargoHome(env) {
  const cargoHome = env.CARGO_HOME || join(homedir(), ".cargo");
  return `--remap-path-prefix=${cargoHome}=cargo`;
}
