// Builds the package into pkg/.

import { existsSync } from "node:fs";
import { cp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buildEnvironment, buildRequirements, root, runQuietly } from "../toolchain/index.mjs";
import { say } from "../toolchain/status.mjs";
import { readConfig } from "./config.mjs";
import { fingerprintSources } from "./fingerprint.mjs";
import { buildInterpreter } from "./interpreter.mjs";
import { bindings, compileModule } from "./module.mjs";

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
  const names = Object.keys(config.modules);
  for (const name of names) await compileModule(config, name, `agentfold-${fingerprint.slice(0, 8)}`, env);
  await buildInterpreter(join(output, "code"), env);
  await cp(join(root, "scripts", "build", "declarations"), bindings, { recursive: true });
  await runQuietly("tsc", ["--outDir", output], { env });
  // tsc emits declarations that import these, and does not copy them.
  for (const name of names) {
    const { folder } = config.modules[name];
    for (const file of [`${name}.d.ts`, "glue.d.ts"]) {
      await cp(join(bindings, folder, file), join(output, folder, file));
    }
  }
  await writeFile(stamp, fingerprint);
}

async function wasBuiltFrom(fingerprint) {
  return existsSync(stamp) && (await readFile(stamp, "utf8")) === fingerprint;
}
