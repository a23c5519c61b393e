// Vercel's edge runtime cannot compile bytes either. Its bundlers give a compiled module for this suffix.

import { provideInterpreter } from "../interpreter.js";
import module from "../quickjs.wasm?module";

provideInterpreter(async () => () => module);

export * from "../index.js";
