// Shows that each check of tests/simulation can fail: applies each patch in tests/simulation/breaks in turn, and
// prints the first seed at which the check that the patch is named for catches it. Arguments pick patches by prefix.

import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { root } from "./toolchain/paths.mjs";

const SEEDS = "20000";
const folder = join(root, "tests/simulation/breaks");

/** What the one check says of the tree as it is now. `undefined` if it finds nothing. */
function firstFailure(check) {
  const env = { ...process.env, SIMULATION_CHECK: check, SIMULATION_SEED: "0", SIMULATION_COUNT: SEEDS };
  const args = ["test", "--test", "simulation", "invariants"];
  const { stdout, stderr, error } = spawnSync("cargo", args, {
    cwd: root,
    env,
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  if (!stdout?.includes("test result:"))
    throw error ?? new Error(`the simulation did not run to its end:\n${stderr}`);
  return stdout.match(/^seed \d+ fails .{0,100}/m)?.[0];
}

function withPatch(patch, work) {
  execFileSync("git", ["apply", patch], { cwd: root });
  try {
    return work();
  } finally {
    execFileSync("git", ["apply", "--reverse", patch], { cwd: root });
  }
}

// Ctrl-C then ends only cargo, so that the patch is taken out again.
process.on("SIGINT", () => {});

const prefixes = process.argv.slice(2);
const isPicked = (file) => prefixes.length === 0 || prefixes.some((prefix) => file.startsWith(prefix));
for (const file of readdirSync(folder).sort().filter(isPicked)) {
  const name = basename(file, ".patch");
  const [check] = name.split("-");
  const failure = withPatch(join(folder, file), () => firstFailure(check));
  console.log(`${name}: ${failure ?? `not caught in ${SEEDS} seeds`}`);
  if (!failure) process.exitCode = 1;
}
