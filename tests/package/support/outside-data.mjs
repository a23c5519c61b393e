// Test data that other projects made, which lives beside the checkout and not in it.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const BESIDE_CHECKOUT = fileURLToPath(new URL("../../../../shared", import.meta.url));

export const OUTSIDE_DATA = process.env.AGENTFOLD_TEST_DATA || BESIDE_CHECKOUT;
export const RECORDINGS = join(OUTSIDE_DATA, "wire", "recordings");

/** The option `skip` of a test that reads `folder`. The Rust tests give the same reason, so `npm test` lists them together. */
export function skipWithout(folder) {
  return !existsSync(folder) && "outside data is missing: set AGENTFOLD_TEST_DATA";
}

export const skip = skipWithout(RECORDINGS);

/** A file of the recording in the folder `name`, such as "openai-responses/web-search-stream". */
export function readRecording(name, file = "response.sse") {
  return readFileSync(join(RECORDINGS, name, file), "utf8");
}

/** The exchanges that use a provider's feature, from the file `name` without its ending. */
export function recordedExchanges(name) {
  return JSON.parse(readFileSync(join(OUTSIDE_DATA, "wire", "features", `${name}.json`), "utf8")).exchanges;
}
