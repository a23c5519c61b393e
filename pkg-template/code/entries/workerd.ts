// workerd cannot compile bytes, so it imports the module.

import { provideInterpreter } from "../interpreter.js";
import module from "../quickjs.wasm";

provideInterpreter(async () => () => module);

export * from "../index.js";
