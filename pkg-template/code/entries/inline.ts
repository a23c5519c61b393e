// Every runtime that may compile bytes gets the binary inlined. A bundler can split it off, to load at the first script.

import { compileInlined } from "../../bridge/inlined.js";
import { provideInterpreter } from "../interpreter.js";

provideInterpreter(async () => {
  const { alphabet, ranking, size, text } = await import("../binary.js");
  return () => compileInlined(alphabet, ranking, size, text);
});

export * from "../index.js";
