import assert from "node:assert/strict";
import { claudeReply, textBlock } from "../../../support/ai-sdk.mjs";
import { claudeSays } from "../../support/given.mjs";

export const EXAMPLES = {
  async "Plan a short trip"(example) {
    const { printed } = await example.inNode({ replies: [claudeSays("{}"), claudeSays('{"city":"Oslo"}')] });
    assert.equal(printed, "Oslo 1\n");
  },

  async "List five cities"(example) {
    const replies = [claudeReply([textBlock('{"cities":["Os', 'lo"]}')])];
    const { printed } = await example.inNode({ replies });

    assert.equal(printed, '{"cities":["Os"]}\n{"cities":["Oslo"]}\n');
  },
};
