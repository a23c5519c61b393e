// Node reads the file. Deno would need a permission for that, and Bun's bundler would leave the file behind.

import { readFileSync } from "node:fs";
import { provideModule } from "../bridge/core.js";

provideModule(() => new WebAssembly.Module(readFileSync(new URL("../agentfold.wasm", import.meta.url))));

export * from "../index.js";
