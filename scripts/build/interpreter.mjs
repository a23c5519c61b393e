// Builds the binary of `agentfold/code`: that of quickjs-wasi, with limits that hold everywhere in it.
//
// QuickJS itself asks whether to stop only after every 10,000 of a script's loops and calls, and hardly ever within a
// built-in function. So `while (true) JSON.stringify(rows)` would hold its thread for minutes. And a promise's executor
// can catch its memory limit. So every function, loop, bulk copy and growth of memory gets a call to limits.wat.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { root, runQuietly } from "../toolchain/index.mjs";
import { toInlineModule } from "./inline.mjs";

const QUICKJS = join(root, "node_modules", "quickjs-wasi");
const ORIGINAL = join(QUICKJS, "quickjs.wasm");
const LIMITS = join(root, "scripts", "build", "limits.wat");
/** Those of the original, which its text form does not list. */
const FEATURES = [
  "bulk-memory",
  "bulk-memory-opt",
  "multivalue",
  "nontrapping-float-to-int",
  "reference-types",
].map((name) => `--enable-${name}`);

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
  await runQuietly("wasm-opt", [ORIGINAL, "--log-execution", "--emit-text", "-o", draft], { env });
  await writeFile(draft, withCallsForInstructions(await readFile(draft, "utf8")));
  await runQuietly("wasm-merge", [...FEATURES, draft, "quickjs", LIMITS, "env", "-o", draft], { env });
  const inlining = ["--always-inline-max-function-size=12", "--inlining-optimizing"];
  await runQuietly("wasm-opt", [...FEATURES, draft, ...inlining, "-o", draft], { env });
  await rename(draft, result);
  return result;
}

/** No pass of Binaryen's sees the lengths of these instructions, so they are exchanged in the module's text. */
function withCallsForInstructions(text) {
  const imports = `
    (import "env" "memory.copy" (func $memory.copy (param i32 i32 i32)))
    (import "env" "memory.fill" (func $memory.fill (param i32 i32 i32)))
    (import "env" "memory.grow" (func $memory.grow (param i32) (result i32)))`;
  const withCalls = text.replace(/\((memory\.(?:copy|fill|grow))$/gm, (_, name) => `(call $${name}`);
  return withCalls.replace("(module", (start) => start + imports);
}
