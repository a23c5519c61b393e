import assert from "node:assert/strict";
import { Agent } from "agentfold";
import { callReply, modelFor, textReply } from "../../support/openai.mjs";
import { startProvider } from "../../support/provider.mjs";
import { simpleTool } from "../../support/tools.mjs";

export const EXAMPLES = {
  async "a tool's result reaches the model"(example, t) {
    const bodies = [];
    const test = (_name, body) => bodies.push(body);
    const helpers = { callReply, modelFor, simpleTool, startProvider, textReply };
    await example.inNode({ globals: { Agent, assert, fetch, test, ...helpers } });

    assert.equal(bodies.length, 1);
    await bodies[0](t);
  },
};
