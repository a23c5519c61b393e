import assert from "node:assert/strict";
import { callsThenRepeats, claudeSays, textsSent } from "../../support/given.mjs";

export const EXAMPLES = {
  async "What day is it"(example) {
    const { printed, requests } = await example.inNode({ replies: [claudeSays("Monday.")] });

    assert.match(textsSent(requests[0]).at(-1), /Today is \w{3} \w{3} \d\d \d{4}\./);
    assert.equal(printed, "2\n");
  },

  async readOnly(example) {
    const { printed, requests } = await example.inNode({
      replies: callsThenRepeats("delete_file", { path: "a" }),
    });

    assert.match(textsSent(requests[1]).at(-1), /may only read/);
    assert.equal(printed, "The run ended as completed after 2 steps.\n");
  },
};
