// `npm start [-- "question"]`: builds the package and runs the calculator example on a real model.

import { readSettings } from "../examples/calculator/settings.mjs";
import { buildPackage, packageRequirements } from "./build/package.mjs";
import { runCommand } from "./command.mjs";
import { localModelRequirements, startLocalModel } from "./local-model/index.mjs";
import { announce, provide } from "./toolchain/index.mjs";

async function main() {
  const { question, protocol, provider } = readSettings(process.argv.slice(2), process.env);
  const forModel = provider ? [] : localModelRequirements();
  announce([...(await packageRequirements(process.env)), ...forModel]);
  await Promise.all([buildPackage(process.env), ...forModel.map(provide)]);

  if (provider) {
    console.log(`Model: ${provider.model}, over ${protocol}`);
    await answer(question, { protocol, ...provider });
    return;
  }

  const { baseURL, model, stop } = await startLocalModel();
  try {
    console.log(`Model: ${model}, over ${protocol} (a tiny local demo model: expect mistakes)`);
    await answer(question, { protocol, baseURL, model });
  } finally {
    await stop();
  }
}

async function answer(question, model) {
  // The example imports the package, which does not exist until it is built.
  const { ask } = await import("../examples/calculator/agent.mjs");
  console.log(`Question: ${question}`);
  const reply = await ask(model, question);
  // One line, so that the last line of the output is the whole answer.
  console.log(`Answer: ${reply.trim().replace(/\s+/g, " ")}`);
}

await runCommand(main);
