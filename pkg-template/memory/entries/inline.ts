// Every runtime that may compile bytes gets the binary inlined. It is small, so Node does too.

import { compileInlined } from "../../bridge/inlined.js";
import { alphabet, ranking, size, text } from "../binary.js";
import { provideEngine } from "../engine.js";

provideEngine(() => compileInlined(alphabet, ranking, size, text));

export * from "../index.js";
