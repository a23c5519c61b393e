import assert from "node:assert/strict";
import { Agent } from "agentfold";
import { testModel } from "agentfold/testing";
import { callOf } from "../../../support/runs.mjs";
import { claudeCalls, claudeSays } from "../../support/given.mjs";

export const EXAMPLES = {
  async "orders 1 to 50"(example) {
    const code =
      "let sum = 0; for (let id = 1; id <= 50; id++) sum += (await tools.get_order({ id })).total; return sum;";
    const replies = [claudeCalls("run_code", { code }), claudeSays("€12,750.")];
    const { printed, requests } = await example.inNode({ replies });

    assert.equal(printed, "€12,750.\n");
    assert.match(requests[0].body.tools[0].description, /get_order\(args: .*total: number/s);
    assert.match(JSON.stringify(requests[1].body.messages), /12750/);
    assert.doesNotMatch(JSON.stringify(requests[1].body), /A long text/);
  },

  async "Refund orders 7 and 8"(example) {
    const code = "for (const id of [7, 8]) await tools.refund({ id });";
    const { printed } = await example.inNode({
      replies: [claudeCalls("run_code", { code }), claudeSays("Done.")],
    });
    assert.equal(printed, "Order 7 is refunded.\nOrder 8 is refunded.\n");
  },

  async approvedCode(example) {
    const { approvedCode } = await example.inNode({ read: ["approvedCode"] });
    const model = testModel([callOf("run_code", { code: "return 1" })]);
    const { pending } = await new Agent({ model, tools: [approvedCode] }).run("Go").result;
    assert.deepEqual(pending[0].args, { code: "return 1" });
  },
};
