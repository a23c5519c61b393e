// The command line of the examples that need a provider.

import { readSettings } from "./calculator/settings.mjs";

/** Calls `main(model, input)` with the environment's model and the command's arguments, and reports a failure. */
export async function runExample(defaultInput, main) {
  try {
    const { protocol, provider } = readSettings([], process.env);
    if (!provider) throw new Error("Set AGENTFOLD_MODEL, and AGENTFOLD_API_KEY or AGENTFOLD_BASE_URL.");

    const input = process.argv.slice(2).join(" ").trim() || defaultInput;
    await main({ protocol, ...provider }, input);
  } catch (error) {
    console.error(`Error: ${error.message}`);
    process.exitCode = 1;
  }
}
