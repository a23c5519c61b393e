// Builds the binary of `agentfold/code`: that of quickjs-wasi, with limits that hold everywhere in it.
//
// QuickJS itself asks whether to stop only after every 10,000 of a script's loops and calls, and hardly ever within a
// built-in function. So `while (true) JSON.stringify(rows)` would hold its thread for minutes. And a promise's executor
// can catch its memory limit. Binaryen's standard passes add calls to limits.wat in every loop and at every growth.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { root, runQuietly } from "../toolchain/index.mjs";
import { toInlineModule } from "./inline.mjs";

const QUICKJS = join(root, "node_modules", "quickjs-wasi");
const ORIGINAL = join(QUICKJS, "quickjs.wasm");
const LIMITS = join(root, "scripts", "build", "limits.wat");

/** Writes quickjs.wasm to `output`, with its copy as text and its licence. */
export async function buildInterpreter(output, env) {
  const binary = await readFile(await addLimits(env));
  await mkdir(output, { recursive: true });
  await writeFile(join(output, "quickjs.wasm"), binary);
  await writeFile(join(output, "binary.js"), toInlineModule(binary));
  await writeFile(join(output, "LICENSE-quickjs-wasi"), await readFile(join(QUICKJS, "LICENSE")));
}

/** Gives the result's path. It takes a quarter of a minute, and so is kept for the next build. */
async function addLimits(env) {
  const hash = createHash("sha256");
  for (const input of [ORIGINAL, LIMITS, new URL(import.meta.url)]) hash.update(await readFile(input));
  const result = join(root, "target", `quickjs-${hash.digest("hex").slice(0, 8)}.wasm`);
  if (existsSync(result)) return result;

  const draft = `${result}.draft`;
  const hooks = ["--log-execution", "--instrument-memory=memory.grow"];
  await runQuietly("wasm-opt", [ORIGINAL, ...hooks, "-o", draft], { env });
  await runQuietly("wasm-merge", [draft, "quickjs", LIMITS, "env", "-o", draft], { env });
  const inlining = [
    "--always-inline-max-function-size=12",
    "--inlining-optimizing",
    "--remove-unused-module-elements",
  ];
  await runQuietly("wasm-opt", [draft, ...inlining, "-o", draft], { env });
  await rename(draft, result);
  return result;
}
