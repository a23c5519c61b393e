// Builds the package into pkg/, unless it is up to date. It prints to stderr only, since `npm pack` runs it
// and others read that command's output.

import { buildPackage, packageRequirements } from "./build/package.mjs";
import { runCommand } from "./command.mjs";
import { announce } from "./toolchain/index.mjs";

await runCommand(async () => {
  announce(await packageRequirements(process.env));
  await buildPackage(process.env);
});
