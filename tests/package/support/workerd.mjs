// Runs a fixture as a Worker in real workerd.

import { createRequire } from "node:module";
import { runWorkerd, WORKER_BUNDLING } from "../../../scripts/workerd.mjs";
import { bundle } from "./bundle.mjs";

const { default: binary, compatibilityDate } = createRequire(import.meta.url)("workerd");

/**
 * Serves until the test `t` ends. It takes the options of `runWorkerd`, and gives what that gives. `bundling` has
 * further options for esbuild.
 */
export async function startWorker(t, fixture, options) {
  const modules = await bundle(fixture, { ...WORKER_BUNDLING, ...options?.bundling });
  const worker = await runWorkerd(binary, modules, {
    ...options,
    compatibilityDate: options?.compatibilityDate ?? compatibilityDate,
  });
  t.after(worker.close);
  return worker;
}
