import assert from "node:assert/strict";
import { claudeSays, textsSent } from "../../support/given.mjs";

export const EXAMPLES = {
  async find_order(example) {
    const { printed, requests } = await example.inNode({ replies: [claudeSays("Sorry, Ada.")] });

    assert.equal(printed, "Sorry, Ada.\n");
    assert.deepEqual(textsSent(requests[0]), ["Apologise to Ada for a delay of 3 days."]);
  },

  async "planner.run"(example) {
    function draft(tool) {
      const step = { type: "tool", tool, args: { city: "{{input}}" } };
      return claudeSays(JSON.stringify({ version: 1, step: { type: "map", step } }));
    }
    const { printed, requests } = await example.inNode({ replies: [draft("forecast"), draft("weather")] });

    assert.equal(printed, "[ 'Rain in Oslo', 'Rain in Bergen' ]\n");
    assert.match(textsSent(requests[1]).at(-1), /definition.step.step.tool is "forecast"/);
  },
};
