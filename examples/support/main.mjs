// `node examples/support/main.mjs ["question"]`, after `npm run build`, with a provider in the environment.

import { readSettings } from "../calculator/settings.mjs";
import { answer } from "./agent.mjs";

const DEFAULT_QUESTION = "I was charged twice this month.";

try {
  const { protocol, provider } = readSettings([], process.env);
  if (!provider) throw new Error("Set AGENTFOLD_MODEL, and AGENTFOLD_API_KEY or AGENTFOLD_BASE_URL.");

  const question = process.argv.slice(2).join(" ").trim() || DEFAULT_QUESTION;
  console.log(`Answer: ${await answer({ protocol, ...provider }, question)}`);
} catch (error) {
  console.error(`Error: ${error.message}`);
  process.exitCode = 1;
}
