// Node, Deno and Bun read the file.

import { readFileSync } from "node:fs";
import { provideModule } from "../bridge/core.js";

provideModule(() => new WebAssembly.Module(readFileSync(new URL("../agentfold.wasm", import.meta.url))));

export * from "../index.js";
