import assert from "node:assert/strict";
import { Agent } from "agentfold";
import { REPLY_IN } from "../../node/fixtures/protocols.mjs";
import { claudeSays } from "../../support/ai-sdk.mjs";
import { modelFor, textReply } from "../../support/openai.mjs";
import { stubProvider } from "../../support/provider.mjs";
import { answering, apiKey } from "../support/given.mjs";

export const EXAMPLES = {
  async "Name a fjord"(example) {
    const { fetch, requests } = stubProvider([
      claudeSays("Sognefjord."),
      REPLY_IN.gemini({ text: "205 km." }),
    ]);
    const given = { fetch, apiKey, geminiKey: "gemini-key" };
    const { text } = await example.inNode({ given, read: ["text"] });

    assert.equal(text, "205 km.");
    assert.equal(requests[1].headers["x-goog-api-key"], "gemini-key");
    const history = requests[1].body.contents.map(({ parts }) => parts[0].text);
    assert.deepEqual(history, ["Name a fjord.", "Sognefjord.", "How long is it?"]);
  },

  async "Plan a trip"(example) {
    const agent = new Agent({ model: modelFor(stubProvider([textReply('{"city":"Os', 'lo"}')])) });
    const shown = [];
    const show = (partial) => shown.push(structuredClone(partial));
    const { output } = await example.inNode({ given: { agent, show }, read: ["output"] });

    assert.deepEqual(shown, [{ city: "Os" }, { city: "Oslo" }]);
    assert.deepEqual(output, { city: "Oslo", days: 1 });
    await example.checkTypes({
      before: 'declare const agent: import("agentfold").Agent, show: (partial: unknown) => void;',
      after: "expectType(output).toBe<{ city: string; days: number } | undefined>();",
    });
  },

  async "A kitten"(example) {
    const data = [
      { index: 0, embedding: [1, 0] },
      { index: 1, embedding: [0, 1] },
    ];
    const { fetch, requests } = stubProvider([Response.json({ data })]);
    const given = { Agent, apiKey, fetch, model: answering() };
    const { vectors } = await example.inNode({ given, read: ["vectors"] });

    assert.deepEqual(vectors, [Float32Array.of(1, 0), Float32Array.of(0, 1)]);
    assert.equal(requests[0].body.dimensions, 256);
  },

  async "You said"(example) {
    const { text } = await example.inNode({ given: { Agent }, read: ["text"] });
    assert.equal(text, "You said: Hello");
  },
};
