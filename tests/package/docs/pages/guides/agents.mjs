import assert from "node:assert/strict";
import { claudeEvents, claudeReply, textBlock } from "../../../support/ai-sdk.mjs";
import { sseResponse } from "../../../support/sse.mjs";
import { claudeSays, contentsOf, PNG } from "../../support/given.mjs";

export const EXAMPLES = {
  async "Name a fjord"(example) {
    const { printed } = await example.inNode({ replies: [claudeSays("Sognefjord.")] });
    assert.equal(printed, "completed Sognefjord.\n");
  },

  async "Describe Bergen"(example) {
    const cutOff = sseResponse(claudeEvents([textBlock("Sunny")]).slice(0, 3));
    const replies = [cutOff, claudeReply([textBlock("Very ", "wet.")])];
    const { printed } = await example.inNode({ replies });

    assert.equal(printed, "Sunny\nVery \nVery wet.\n");
  },

  async "photo.png"(example) {
    const files = { "photo.png": PNG };
    const { printed, requests } = await example.inNode({ replies: [claudeSays("Bergen.")], files });

    assert.equal(printed, "Bergen.\n");
    assert.equal(requests[0].body.messages[0].content[1].source.data, PNG.toString("base64"));
  },

  async "run.abort()"(example) {
    const { printed } = await example.inNode({ replies: [claudeSays("Start in Oslo.")] });
    assert.equal(printed, "aborted\n");
  },

  async "agent.resume(context)"(example) {
    const refusal = () => new Response("Slow down", { status: 429, headers: { "retry-after-ms": "1" } });
    const replies = [refusal, refusal, refusal, claudeSays("Glomma.")];
    const { printed, context } = await example.inNode({ replies, read: ["context"] });

    assert.equal(printed, "rate_limited\n");
    assert.deepEqual(contentsOf(context), ["Name a river.", "Glomma."]);
  },

  async showInPanel(example) {
    const { printed } = await example.inNode({ replies: [claudeSays("It is dark.")] });

    assert.equal(printed, "It is dark.");
  },
};
