// `npm run bench:retrieval -- [part…]`: installs the packed package beside Orama and MiniSearch, and measures them in Node 24.

import { runCommand } from "./command.mjs";
import { installPackage, installRequirements } from "./tarball.mjs";
import { announce, nodeVersions, run, withNodeVersions } from "./toolchain/index.mjs";

const PROJECT = "bench/retrieval";

async function main() {
  announce([...nodeVersions(process.env), ...(await installRequirements(PROJECT, process.env))]);
  const env = await withNodeVersions(process.env);
  if (!env.NODE_24) throw new Error("The benchmark needs Node 24. Set NODE_24 to its path.");
  await installPackage(PROJECT, env);
  await run(env.NODE_24, [`${PROJECT}/main.mjs`, ...process.argv.slice(2)], { env });
}

await runCommand(main);
