import assert from "node:assert/strict";
import { callOnce } from "../../../support/tools.mjs";
import { claudeCalls, claudeSays, PNG, textsSent } from "../../support/given.mjs";

export const EXAMPLES = {
  async "What should I wear"(example) {
    const replies = [claudeCalls("weather", { city: "Oslo" }), claudeSays("Take a coat.")];
    const { printed, requests } = await example.inNode({ replies });

    assert.equal(printed, "Calling weather\nTake a coat.\n");
    assert.equal(textsSent(requests[1]).at(-1), '{"city":"Oslo","celsius":7,"sky":"rain"}');
  },

  async list_orders(example) {
    const replies = [
      claudeCalls("list_orders", { year: 2026 }),
      Response.json(["lamp"]),
      claudeSays("A lamp."),
    ];
    const { requests } = await example.inNode({ replies });

    assert.equal(requests[1].url, "https://shop.example.com/users/u42/orders?year=2026");
    assert.equal(textsSent(requests[2]).at(-1), '["lamp"]');
  },

  async floor_plan(example) {
    const { floorPlan } = await example.inNode({ files: { "plan.png": PNG } });
    const { content } = await callOnce(floorPlan, {});

    assert.deepEqual(content, [{ type: "image", mediaType: "image/png", data: PNG.toString("base64") }]);
  },

  async search_help(example) {
    const replies = [claudeCalls("search_help", { query: "returns" }), claudeSays("Yes.")];
    const { printed } = await example.inNode({ replies });

    assert.equal(printed, "Searching for returns\nSource: https://shop.example.com/help/returns\n");
  },
};
