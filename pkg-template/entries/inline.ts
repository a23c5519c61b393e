// Browsers, bundlers, Deno and Bun get the binary inlined, which needs no setting, permission or second
// request. It is in hex, which gzips a sixth smaller than base64.

import { hex } from "../binary.js";
import { provideModule } from "../bridge/core.js";

provideModule(() => {
  const digits = new TextEncoder().encode(hex);
  const bytes = new Uint8Array(digits.length / 2);
  for (let index = 0; index < bytes.length; index++) {
    bytes[index] = (nibble(digits[2 * index] as number) << 4) | nibble(digits[2 * index + 1] as number);
  }
  return new WebAssembly.Module(bytes);
});

function nibble(digit: number): number {
  return digit < 0x61 ? digit - 0x30 : digit - 0x61 + 10;
}

export * from "../index.js";
