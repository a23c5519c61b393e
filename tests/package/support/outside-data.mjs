// Test data that other projects made, which lives beside the checkout and not in it.

import { existsSync } from "node:fs";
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
