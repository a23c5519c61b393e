import assert from "node:assert/strict";
import { callBlock, claudeReply, claudeSays } from "../../support/ai-sdk.mjs";
import { stubProvider } from "../../support/provider.mjs";
import { apiKey } from "../support/given.mjs";

export const EXAMPLES = {
  async "What should I wear"(example) {
    const call = claudeReply([callBlock("call_1", "weather", '{"city":"Oslo"}')], { reason: "tool_use" });
    const { fetch, requests } = stubProvider([call, claudeSays("Take a coat.")]);
    const shown = [];
    const lookUp = (city) => `Rain in ${city}`;
    await example.inNode({ given: { apiKey, fetch, lookUp, show: (text) => shown.push(text) } });

    assert.deepEqual(shown, ["Take a coat."]);
    assert.equal(requests[0].headers["x-api-key"], apiKey);
    assert.match(JSON.stringify(requests[1].body.messages.at(-1)), /Rain in Oslo/);
  },
};
