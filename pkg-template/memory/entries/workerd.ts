// workerd cannot compile bytes, so it imports the module.

import { provideEngine } from "../engine.js";
import module from "../search.wasm";

provideEngine(() => module);

export * from "../index.js";
