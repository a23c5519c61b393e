import assert from "node:assert/strict";
import { API_KEY, claudeCalls, claudeSays, textsSent } from "../support/given.mjs";

export const EXAMPLES = {
  async "What should I wear"(example) {
    const replies = [claudeCalls("weather", { city: "Oslo" }), claudeSays("Take a coat.")];
    const { printed, requests } = await example.inNode({ replies });

    assert.equal(printed, "Take a coat.");
    assert.equal(requests[0].headers["x-api-key"], API_KEY);
    assert.equal(textsSent(requests[1]).at(-1), "It is raining in Oslo.");
  },
};
