// `npm run example:on-device -- [--port 4750]`: builds what is missing, and serves examples/on-device with Vite, and
// the demo model as its /model.gguf.

import { dirname } from "node:path";
import { runCommand } from "./command.mjs";
import { prepareExample, serveExample } from "./example.mjs";
import { modelFile } from "./local-model/model-file.mjs";
import { CHAT_MODEL } from "./local-model/models.mjs";

const PROJECT = "examples/on-device";
/** Fixed, since a browser keeps the model by origin. */
const DEFAULT_PORT = "4750";

async function main() {
  const model = modelFile(CHAT_MODEL);
  const port = await prepareExample(PROJECT, DEFAULT_PORT, [model]);
  const url = await serveExample(PROJECT, { port }, { publicDir: dirname(model.path) });
  console.log(`The example is at ${url}`);
}

await runCommand(main);
