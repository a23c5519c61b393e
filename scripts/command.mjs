import { say } from "./toolchain/status.mjs";

/** Runs a script's `main`. A failure prints its message, without a stack, and ends the process. */
export async function runCommand(main) {
  try {
    await main();
  } catch (error) {
    await say(`Error: ${error.message}`);
    // Other work, such as a download or a compiler, may still be running.
    process.exit(1);
  }
}

/** Gives the value of `--port` as a number. */
export function checkPort(port) {
  if (!/^\d{1,5}$/.test(port)) throw new Error(`--port takes a number, and got "${port}".`);
  return Number(port);
}
