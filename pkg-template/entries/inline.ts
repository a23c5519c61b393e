// Browsers, bundlers, Deno and Bun get the binary inlined, which needs no setting, permission or second request.

import { alphabet, ranking, size, text } from "../binary.js";
import { provideModule } from "../bridge/core.js";
import { compileInlined } from "../bridge/inlined.js";

provideModule(() => compileInlined(alphabet, ranking, size, text));

export * from "../index.js";
