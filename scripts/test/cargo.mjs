import { run, runQuietly } from "../toolchain/programs.mjs";
import { say } from "../toolchain/status.mjs";

/** Runs `cargo test` with `args`. */
export async function testWithCargo(args, env) {
  const command = ["test", "--locked", ...args];
  say("Compiling the tests");
  await runQuietly("cargo", [...command, "--no-run", "--quiet"], { env });
  await run("cargo", command, { env });
}
