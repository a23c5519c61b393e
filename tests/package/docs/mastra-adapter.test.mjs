import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "agentfold";
import { INSTALLED } from "./support/installed.mjs";

/** What the adapter reads of a Mastra agent. The stage `slow-runtimes` runs the adapter on a real one. */
const mastraAgent = {
  stream: async ([question]) => ({
    fullStream: [{ type: "text-delta", payload: { text: `${question.content} Three.` } }],
    totalUsage: { inputTokens: 3, outputTokens: 2 },
  }),
};

test("the adapter that the manual offers for copying works as a model", async () => {
  const { fromMastra } = await import(new URL("examples/mastra/adapter.mjs", INSTALLED));
  const { text } = await new Agent({ model: fromMastra(mastraAgent) }).run("How many lamps?").result;

  assert.equal(text, "How many lamps? Three.");
});
