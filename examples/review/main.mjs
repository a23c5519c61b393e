// `node examples/review/main.mjs ["brief"]`, after `npm run build`, with a provider in the environment.

import { readSettings } from "../calculator/settings.mjs";
import { write } from "./agent.mjs";

const DEFAULT_BRIEF = "Announce in two sentences that the office moves to the third floor on Monday.";

try {
  const { protocol, provider } = readSettings([], process.env);
  if (!provider) throw new Error("Set AGENTFOLD_MODEL, and AGENTFOLD_API_KEY or AGENTFOLD_BASE_URL.");

  const brief = process.argv.slice(2).join(" ").trim() || DEFAULT_BRIEF;
  const { draft, approved } = await write({ protocol, ...provider }, brief);
  console.log(`${approved ? "Approved" : "Not approved"}: ${draft}`);
} catch (error) {
  console.error(`Error: ${error.message}`);
  process.exitCode = 1;
}
