// `npm run example:copilot -- [--port 4748]`: builds what is missing, and serves examples/copilot with Vite.

import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { checkPort, runCommand } from "./command.mjs";
import { installPackage, installRequirements } from "./tarball.mjs";
import { announce, root } from "./toolchain/index.mjs";

const PROJECT = "examples/copilot";
/** Fixed, since a browser keeps conversations by origin. */
const DEFAULT_PORT = "4748";

async function main() {
  const { values } = parseArgs({ options: { port: { type: "string", default: DEFAULT_PORT } } });
  const port = checkPort(values.port);
  announce(await installRequirements(PROJECT, process.env));
  await installPackage(PROJECT, process.env);
  const vite = createRequire(join(root, PROJECT, "package.json")).resolve("vite");
  const { createServer } = await import(pathToFileURL(vite));

  // Without `force`, Vite would serve the build of agentfold that it saw first.
  const options = { root: join(root, PROJECT), logLevel: "warn", optimizeDeps: { force: true } };
  const server = await createServer({ ...options, server: { port } });
  await server.listen();
  console.log(`The copilot is at ${server.resolvedUrls.local[0]}`);
}

await runCommand(main);
