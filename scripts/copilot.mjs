// `npm run example:copilot -- [--port 4748]`: builds what is missing, and serves examples/copilot with Vite.

import { runCommand } from "./command.mjs";
import { prepareExample, serveExample } from "./example.mjs";

const PROJECT = "examples/copilot";
/** Fixed, since a browser keeps conversations by origin. */
const DEFAULT_PORT = "4748";

async function main() {
  const port = await prepareExample(PROJECT, DEFAULT_PORT);
  console.log(`The copilot is at ${await serveExample(PROJECT, { port })}`);
}

await runCommand(main);
