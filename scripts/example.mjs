// What the scripts that serve an example's page have in common.

import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { checkPort } from "./command.mjs";
import { installPackage, installRequirements } from "./tarball.mjs";
import { announce, provide, root } from "./toolchain/index.mjs";

/**
 * Builds what is missing, installs the package in `project`, and meets any further `requirements`. Gives the port that
 * the command line asks for.
 */
export async function prepareExample(project, defaultPort, requirements = []) {
  const { values } = parseArgs({ options: { port: { type: "string", default: defaultPort } } });
  const port = checkPort(values.port);
  announce([...(await installRequirements(project, process.env)), ...requirements]);
  await Promise.all([installPackage(project, process.env), ...requirements.map(provide)]);
  return port;
}

/** Starts the Vite that is installed in `project`, with its `server` options and any other `config`. Gives the page's URL. */
export async function serveExample(project, server, config) {
  const vite = createRequire(join(root, project, "package.json")).resolve("vite");
  const { createServer } = await import(pathToFileURL(vite));
  // Without `force`, Vite would serve the build of agentfold that it saw first.
  const options = { root: join(root, project), logLevel: "warn", optimizeDeps: { force: true } };
  const started = await createServer({ ...options, ...config, server });
  await started.listen();
  return started.resolvedUrls.local[0];
}
