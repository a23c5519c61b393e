// Test data that other projects made, which lives beside the checkout and not in it.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const BESIDE_CHECKOUT = fileURLToPath(new URL("../../../../shared", import.meta.url));

export const RECORDINGS = join(process.env.AGENTFOLD_TEST_DATA || BESIDE_CHECKOUT, "wire", "recordings");

/** The option `skip` of a test that reads them. The Rust tests give the same reason, so `npm test` lists them together. */
export const skip = !existsSync(RECORDINGS) && "outside data is missing: set AGENTFOLD_TEST_DATA";
