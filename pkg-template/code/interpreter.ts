// Loads QuickJS at the first script, and makes an instance of it for each one.

import type { QuickJS, QuickJSOptions } from "quickjs-wasi";

/** The version whose binary the build has taken. Its JavaScript must be of that version too. */
const PEER = "quickjs-wasi@3.11.1";

/** Gives a function, so that scripts which start together wait for the download, and only the first compiles. */
type Loader = () => Promise<() => WebAssembly.Module>;

let load: Loader;
let module: WebAssembly.Module | undefined;

/** Each entry file says here how its runtime gets the module. */
export function provideInterpreter(given: Loader): void {
  load = given;
}

/** The instance has a memory of its own, so nothing of one script can reach another. */
export async function createInterpreter(options: Omit<QuickJSOptions, "wasm">): Promise<QuickJS> {
  try {
    const [{ QuickJS, Intrinsics }, compile] = await Promise.all([import("quickjs-wasi"), load()]);
    module ??= compile();
    // The clock seeds the random numbers when the instance is made, so `performance` would count from that seed.
    const intrinsics = Intrinsics.ALL & ~Intrinsics.PERFORMANCE;
    return await QuickJS.create({ ...options, intrinsics, wasm: module });
  } catch (cause) {
    throw new Error(`codeTool could not load its sandbox. Is ${PEER} installed? ${cause}`, { cause });
  }
}
