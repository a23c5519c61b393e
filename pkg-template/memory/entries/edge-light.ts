// Vercel's edge runtime cannot compile bytes either. Its bundlers give a compiled module for this suffix.

import { provideEngine } from "../engine.js";
import module from "../search.wasm?module";

provideEngine(() => module);

export * from "../index.js";
