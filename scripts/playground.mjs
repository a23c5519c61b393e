// `npm run playground -- [--local] [--port 4747]`: builds what is missing, and serves the playground.

import { parseArgs } from "node:util";
import { checkPort, runCommand } from "./command.mjs";
import { localModelRequirements, startLocalModel } from "./local-model/index.mjs";
import { installPackage, installRequirements } from "./tarball.mjs";
import { announce, provide } from "./toolchain/index.mjs";

/** Fixed, since a browser keeps conversations by origin. */
const DEFAULT_PORT = "4747";

async function main() {
  const options = { local: { type: "boolean" }, port: { type: "string", default: DEFAULT_PORT } };
  const { values } = parseArgs({ options });
  const [local, port] = [values.local, checkPort(values.port)];
  const forModel = local ? localModelRequirements() : [];
  announce([...(await installRequirements("www", process.env)), ...forModel]);
  await Promise.all([installPackage("www", process.env), ...forModel.map(provide)]);
  // The site imports Vite, which is not there until now.
  const { serve } = await import("../www/serve.mjs");

  const model = local ? await startLocalModel() : undefined;
  const url = await serve({ port, localModel: model?.baseURL });
  if (model) console.log(`${model.model} is running: choose "Local model" under Routing.`);
  console.log(`The playground is at ${url}`);
}

await runCommand(main);
