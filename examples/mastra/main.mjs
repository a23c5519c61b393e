// `node examples/mastra/main.mjs ["question"]`, in Node 22 or later, after `npm run build` and
// `npm install --no-save @mastra/core zod`, with an OpenAI-compatible provider in the environment.

import { Agent as MastraAgent } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";
import { Agent, ModelRegistry } from "agentfold";
import { z } from "zod";
import { readSettings } from "../calculator/settings.mjs";
import { fromMastra } from "./adapter.mjs";

const DEFAULT_QUESTION = "How many lamps are in stock?";
const STOCK = new Map([
  ["lamp", 12],
  ["desk", 3],
]);

const countStock = createTool({
  id: "countStock",
  description: "How many of an item are in stock",
  inputSchema: z.object({ item: z.enum([...STOCK.keys()]) }),
  execute: async ({ item }) => ({ count: STOCK.get(item) }),
});

/** Stands for the Mastra agent that you have already. */
function createStorekeeper({ baseURL, model, apiKey }) {
  return new MastraAgent({
    id: "storekeeper",
    name: "Storekeeper",
    instructions: "You answer questions about the warehouse.",
    model: { providerId: "custom", modelId: model, url: baseURL, apiKey },
    tools: { countStock },
  });
}

try {
  const { provider } = readSettings([], process.env);
  if (!provider?.baseURL) throw new Error("Set AGENTFOLD_BASE_URL and AGENTFOLD_MODEL.");

  const models = new ModelRegistry().registerAdapter("storekeeper", fromMastra(createStorekeeper(provider)));
  const agent = new Agent({ models, model: "storekeeper", system: "Answer in one sentence." });

  const question = process.argv.slice(2).join(" ").trim() || DEFAULT_QUESTION;
  const { text, usage } = await agent.run(question).result;
  console.log(`Answer: ${text}\nTokens: ${usage.input} in, ${usage.output} out`);
} catch (error) {
  console.error(`Error: ${error.message}`);
  process.exitCode = 1;
}
