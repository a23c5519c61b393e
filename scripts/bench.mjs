// `npm run bench -- [options]`: installs the packed package beside its peers, and measures them in Node 24.

import { readOptions, USAGE } from "../bench/options.mjs";
import { runCommand } from "./command.mjs";
import { installPackage, installRequirements } from "./tarball.mjs";
import { withBrowser } from "./toolchain/browser.mjs";
import { announce, nodeVersions, run, withNodeVersions } from "./toolchain/index.mjs";

async function main() {
  const args = process.argv.slice(2);
  // Read here too, so that a mistake is reported before minutes of building.
  const { help, parts } = readOptions(args);
  if (help) return console.log(USAGE);

  announce([...nodeVersions(process.env), ...(await installRequirements("bench", process.env))]);
  let env = await withNodeVersions(process.env);
  if (!env.NODE_24) throw new Error("The benchmark needs Node 24. Set NODE_24 to its path.");
  if (parts.includes("chromium")) env = await withBrowser(env);
  await installPackage("bench", env);
  await run(env.NODE_24, ["bench/main.mjs", ...args], { env });
}

await runCommand(main);
