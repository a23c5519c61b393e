// workerd cannot compile bytes, so it imports the module.

import module from "../agentfold.wasm";
import { provideModule } from "../bridge/core.js";

provideModule(() => module);

export * from "../index.js";
