import assert from "node:assert/strict";
import { claudeSays } from "../../support/given.mjs";

export const EXAMPLES = {
  async "charges.set"(example) {
    const { charges, printed } = await example.inNode({ replies: [claudeSays("Sogn.")], read: ["charges"] });

    assert.equal(printed, "claude-sonnet-5-6 used 10 + 5 tokens.\n");
    assert.deepEqual([...charges.values()], [0.000105]);
  },

  async "error.usage"(example) {
    const { printed } = await example.inNode({ replies: () => claudeSays("No JSON") });

    assert.equal(printed, "The run failed after 15 tokens.\n");
  },
};
