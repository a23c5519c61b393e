import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { root } from "../../scripts/toolchain/paths.mjs";

/** Starts Node in the checkout. `ended` gives its exit `code` or `signal`, its `stdout` and its `stderr`. */
export function startNode(args, settings = {}) {
  // With NODE_TEST_CONTEXT, a test runner would report to ours instead of printing.
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined, ...settings };
  const child = spawn(process.execPath, args, { cwd: root, env });
  return { child, ended: outcomeOf(child) };
}

/** Calls `main(input)` in a new process. Only its source gets there, so it must import what it needs. */
export function startScript(main, input, settings) {
  const source = `await (${main})(${JSON.stringify(input)});`;
  return startNode(["--input-type=module", "--eval", source], settings);
}

async function outcomeOf(child) {
  const [stdout, stderr, [code, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { code, signal, stdout, stderr };
}
