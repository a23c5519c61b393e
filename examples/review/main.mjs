// `node examples/review/main.mjs ["brief"]`, after `npm run build`, with a provider in the environment.

import { runExample } from "../command.mjs";
import { write } from "./agent.mjs";

const DEFAULT_BRIEF = "Announce in two sentences that the office moves to the third floor on Monday.";

await runExample(DEFAULT_BRIEF, async (model, brief) => {
  const { draft, approved } = await write(model, brief);
  console.log(`${approved ? "Approved" : "Not approved"}: ${draft}`);
});
