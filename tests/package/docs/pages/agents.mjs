import assert from "node:assert/strict";
import { answering, contentsOf } from "../support/given.mjs";

export const EXAMPLES = {
  async "My name is Ada"(example) {
    const model = answering("Hello, Ada.", "Ada.");
    const { text } = await example.inNode({ given: { model }, read: ["text"] });

    assert.equal(text, "Ada.");
    assert.deepEqual(contentsOf(model.requests[1]), ["My name is Ada.", "Hello, Ada.", "What is my name?"]);
  },
};
