// Runs code in a Node process of its own, for what happens once in a process or at its end.

import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

/** Well below the package's default time-outs, so a timer that is left behind cannot pass for an exit. */
const PATIENCE_MS = 60_000;

/**
 * Calls `main(input)` in a new process, and gives its `stdout` and `stderr`. Rejects unless the process ends by
 * itself and succeeds. Only the source of `main` gets there, so it must import what it needs.
 */
export function runProgram(main, input, nodeOptions = []) {
  const source = `await (${main})(${JSON.stringify(input)});`;
  return promisify(execFile)(process.execPath, [...nodeOptions, "--input-type=module", "--eval", source], {
    cwd: fileURLToPath(new URL("..", import.meta.url)),
    timeout: PATIENCE_MS,
  });
}
