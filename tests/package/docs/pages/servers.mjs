import assert from "node:assert/strict";
import { Agent } from "agentfold";
import { REPLY_IN } from "../../node/fixtures/protocols.mjs";
import { textReply } from "../../support/openai.mjs";
import { stubProvider } from "../../support/provider.mjs";
import { apiKey } from "../support/given.mjs";

export const EXAMPLES = {
  async "Name a river"(example) {
    const { fetch } = stubProvider([REPLY_IN["openai-responses"]({ text: "Glomma." })]);
    const shown = [];
    await example.inNode({ given: { fetch, apiKey, show: (message) => shown.push(message) } });

    assert.deepEqual(shown, ["temperature was left out, since the model does not take it"]);
  },

  async "support-model"(example) {
    const { proxied } = await example.inNode({ read: ["proxied"] });
    const { fetch, requests } = stubProvider([textReply("Hello.")]);
    await new Agent({ model: { ...proxied, fetch }, seed: 1, reasoning: "high" }).run("Hi").result;

    assert.deepEqual([requests[0].body.random_seed, requests[0].body.reasoning_effort], [1, undefined]);
  },
};
