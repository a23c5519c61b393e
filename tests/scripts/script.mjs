import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { root } from "../../scripts/toolchain/paths.mjs";

/**
 * Calls `main(input)` in a new process in the checkout. Only its source gets there, so it must import what it needs.
 * `ended` gives its exit `code` or `signal`, its `stdout` and its `stderr`.
 */
export function startScript(main, input, settings = {}) {
  const source = `await (${main})(${JSON.stringify(input)});`;
  // With NODE_TEST_CONTEXT, a test runner in there would report to ours.
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined, ...settings };
  const child = spawn(process.execPath, ["--input-type=module", "--eval", source], { cwd: root, env });
  return { child, ended: outcomeOf(child) };
}

async function outcomeOf(child) {
  const [stdout, stderr, [code, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { code, signal, stdout, stderr };
}
