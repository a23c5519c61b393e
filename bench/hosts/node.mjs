// Takes a sample in a new Node process.

import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { WORKLOADS } from "../sample/workloads.mjs";
import { SAMPLE_TIMEOUT_MS } from "./limits.mjs";

export const node = { name: "node", target: "browser", coldRepeats: 2, sample };

function sample(bundle, workload) {
  const flags = WORKLOADS[workload].scenario ? ["--expose-gc"] : [];
  return runNode([...flags, join(import.meta.dirname, "node-guest.mjs"), bundle, workload]);
}

/** Gives the JSON on the last line that the process prints. */
export async function runNode(args) {
  // It inherits no environment, so no key, proxy or tracing setting reaches a contender.
  const options = { env: { NODE_ENV: "production" }, timeout: SAMPLE_TIMEOUT_MS, killSignal: "SIGKILL" };
  const { stdout } = await promisify(execFile)(process.execPath, args, options);
  return JSON.parse(stdout.trim().split("\n").at(-1));
}
