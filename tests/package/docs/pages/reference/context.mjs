import assert from "node:assert/strict";
import { claudeSays, contentsOf } from "../../support/given.mjs";

export const EXAMPLES = {
  async "context.fork()"(example) {
    const { context } = await example.inNode({ replies: () => claudeSays("Found."), read: ["context"] });
    assert.deepEqual(contentsOf(context).slice(1), [
      "Find a hotel.",
      "Found.",
      "Find a restaurant.",
      "Found.",
    ]);
  },
};
