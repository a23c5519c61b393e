// `node examples/support/main.mjs ["question"]`, after `npm run build`, with a provider in the environment.

import { runExample } from "../command.mjs";
import { answer } from "./agent.mjs";

const DEFAULT_QUESTION = "I was charged twice this month.";

await runExample(DEFAULT_QUESTION, async (model, question) => {
  console.log(`Answer: ${await answer(model, question)}`);
});
