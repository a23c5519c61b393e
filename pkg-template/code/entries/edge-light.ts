// Vercel's edge runtime cannot compile bytes either. Its bundlers give a compiled module for this suffix.

import { provideInterpreter } from "../interpreter.js";
import module from "../quickjs.wasm?module";

// Next.js compiles it outside the route's realm, and quickjs-wasi recognises a module by `instanceof`.
Object.setPrototypeOf(module, WebAssembly.Module.prototype);

provideInterpreter(async () => () => module);

export * from "../index.js";
