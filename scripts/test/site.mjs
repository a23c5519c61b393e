import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { root } from "../toolchain/index.mjs";

/** Runs `scripts/NAME.mjs` on a free port. Gives the `url` that it prints, and `stop()`. */
export async function startSite(name, env) {
  const args = [`scripts/${name}.mjs`, "--port", "0"];
  const child = spawn(process.execPath, args, { cwd: root, env, stdio: ["ignore", "pipe", "inherit"] });
  for await (const line of createInterface({ input: child.stdout })) {
    const url = line.match(/^The \w+ is at (.+)/)?.[1];
    if (url) return { url, stop: () => child.kill() };
  }
  throw new Error(`The ${name} did not start.`);
}
