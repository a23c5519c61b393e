import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { root } from "../toolchain/index.mjs";

/** Runs `npm run playground` on a free port. Gives the `url` that it prints, and `stop()`. */
export async function startPlayground(env) {
  const args = ["scripts/playground.mjs", "--port", "0"];
  const child = spawn(process.execPath, args, { cwd: root, env, stdio: ["ignore", "pipe", "inherit"] });
  for await (const line of createInterface({ input: child.stdout })) {
    const url = line.match(/^The playground is at (.+)/)?.[1];
    if (url) return { url, stop: () => child.kill() };
  }
  throw new Error("The playground did not start.");
}
