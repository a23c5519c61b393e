// What the scripts that serve an example's page have in common.

import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { checkPort } from "./command.mjs";
import { installPackage, installRequirements } from "./tarball.mjs";
import { announce, root } from "./toolchain/index.mjs";

/** Builds what is missing, and installs the package in `project`. Gives the port that the command line asks for. */
export async function prepareExample(project, defaultPort) {
  const { values } = parseArgs({ options: { port: { type: "string", default: defaultPort } } });
  const port = checkPort(values.port);
  announce(await installRequirements(project, process.env));
  await installPackage(project, process.env);
  return port;
}

/** Starts the Vite that is installed in `project`, with its `server` options. Gives the page's URL. */
export async function serveExample(project, server) {
  const vite = createRequire(join(root, project, "package.json")).resolve("vite");
  const { createServer } = await import(pathToFileURL(vite));
  // Without `force`, Vite would serve the build of agentfold that it saw first.
  const options = { root: join(root, project), logLevel: "warn", optimizeDeps: { force: true } };
  const started = await createServer({ ...options, server });
  await started.listen();
  return started.resolvedUrls.local[0];
}
