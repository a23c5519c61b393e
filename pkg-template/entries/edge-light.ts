// Vercel's edge runtime cannot compile bytes either. Its bundlers give a compiled module for this suffix.

import module from "../agentfold.wasm?module";
import { provideModule } from "../bridge/core.js";

provideModule(() => module);

export * from "../index.js";
