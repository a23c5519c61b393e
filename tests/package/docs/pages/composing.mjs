import assert from "node:assert/strict";
import { Agent } from "agentfold";
import { testModel } from "agentfold/testing";
import { contentsOf, recordingConsole } from "../support/given.mjs";

export const EXAMPLES = {
  async "researcher.asTool"(example) {
    const model = testModel([
      { toolCalls: [{ name: "research", args: { input: "Sky colour" } }] },
      { text: "Rayleigh scattering." },
      { text: "Air scatters blue light." },
    ]);
    const console = recordingConsole();
    await example.inNode({ given: { model, console } });

    assert.deepEqual(console.logged, [["Rayleigh scattering."]]);
    assert.equal(contentsOf(model.requests[2]).at(-1), "Rayleigh scattering.");
  },

  async "translate.run"(example) {
    const model = { chat: async (request) => ({ content: contentsOf(request).join(" ") }) };
    const { output } = await example.inNode({ given: { Agent, model }, read: ["output"] });

    assert.equal(output, "Translate into French. Good morning\nTranslate into German. Good morning");
  },
};
