// Serves a hundred photos of 2 MB in one conversation, and reads them back. It fails if that takes 128 MB.
// Run it with `node --wasm-max-mem-pages=2048 --expose-gc`, after `npm test -- size` has installed the package.

import assert from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { servePhotos } from "../../tests/package/node/fixtures/photos.mjs";

const directory = await mkdtemp(join(tmpdir(), "agentfold-photos-"));
try {
  const { served, readBack, peakMb } = await servePhotos(directory, 100);
  console.log(`${served} photos served and ${readBack} read back, with a peak of ${peakMb} MB`);
  assert.ok(served === 100 && readBack === 100 && peakMb < 128);
} finally {
  await rm(directory, { recursive: true });
}
