import assert from "node:assert/strict";
import { Agent } from "agentfold";
import { REPLY_IN } from "../../../node/fixtures/protocols.mjs";
import { textReply } from "../../../support/openai.mjs";

export const EXAMPLES = {
  async "Name a river"(example) {
    const { printed } = await example.inNode({
      replies: [REPLY_IN["openai-responses"]({ text: "Glomma." })],
    });
    assert.equal(printed, "temperature was left out, since the model does not take it\n");
  },

  async "support-model"(example) {
    const { proxied, requests } = await example.inNode({ replies: [textReply("Hello.")] });
    await new Agent({ model: proxied, seed: 1, reasoning: "high" }).run("Hi").result;

    assert.deepEqual([requests[0].body.random_seed, requests[0].body.reasoning_effort], [1, undefined]);
  },
};
