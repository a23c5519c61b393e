// An endpoint in 128 MB, with one 2 MB photo a turn. bench/long/photos.mjs sends a hundred.

import assert from "node:assert/strict";
import { test } from "node:test";
import { temporaryDirectory } from "../support/directory.mjs";
import { runProgram } from "../support/program.mjs";

async function inSmallMemory(t, name, argument) {
  async function main([name, ...args]) {
    const photos = await import("./node/fixtures/photos.mjs");
    console.log(JSON.stringify(await photos[name](...args)));
  }
  const input = [name, await temporaryDirectory(t), argument];
  const { stdout } = await runProgram(main, input, ["--wasm-max-mem-pages=2048", "--expose-gc"]);
  const { peakMb, ...outcome } = JSON.parse(stdout);
  assert.ok(peakMb < 128, `${peakMb} MB`);
  return outcome;
}

test("with fold, more photos are served and read back than fit in memory", async (t) => {
  assert.deepEqual(await inSmallMemory(t, "servePhotos", 16), { served: 16, readBack: 16, inPage: 3 });
});

test("images that the model made are refused before they overfill the memory", async (t) => {
  assert.deepEqual(await inSmallMemory(t, "serveDrawings"), { served: 8, refusal: "limit_exceeded" });
});

test("what scripts read in earlier turns does not fill the memory", async (t) => {
  assert.deepEqual(await inSmallMemory(t, "serveScripts", 7), { served: 7 });
});

for (const [way, served] of Object.entries({ "built-in": 8, adapter: 4, seed: 0 })) {
  test(`${way}: what cannot fit is refused alone`, async (t) => {
    const expected = { served, refusal: "limit_exceeded", isOtherAnswered: true };
    assert.deepEqual(await inSmallMemory(t, "overfill", way), expected);
  });
}
