// Browsers, bundlers, Deno and Bun get the binary inlined, which needs no setting, permission or second
// request. scripts/build/inline.mjs explains its form.

import { alphabet, ranking, size, text } from "../binary.js";
import { provideModule } from "../bridge/core.js";

provideModule(() => new WebAssembly.Module(decode()));

function decode(): Uint8Array<ArrayBuffer> {
  const values = new Uint8Array(128);
  for (let index = 0; index < alphabet.length; index++) values[alphabet.charCodeAt(index)] = index;
  const singles = alphabet.length - 2;
  const letters = new TextEncoder().encode(text);
  const bytes = new Uint8Array(size);
  for (let index = 0, at = 0; index < size; index++) {
    let rank = values[letters[at++] as number] as number;
    if (rank >= singles) rank += 2 * (values[letters[at++] as number] as number);
    bytes[index] = ranking[rank] as number;
  }
  return bytes;
}

export * from "../index.js";
