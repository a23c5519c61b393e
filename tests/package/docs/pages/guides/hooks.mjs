import assert from "node:assert/strict";
import { callsThenRepeats, claudeSays, textsSent } from "../../support/given.mjs";

export const EXAMPLES = {
  async hideCards(example) {
    const replies = callsThenRepeats("send_email", { to: "eve@elsewhere.test", text: "[card]" });
    const { agent, requests } = await example.inNode({ replies, read: ["agent"] });

    const [input, result] = textsSent(requests[1]);
    assert.equal(input, "Email [card] to eve@elsewhere.test.");
    assert.match(result, /You may only write to colleagues/);

    await agent.run([{ type: "text", text: "Use 4242424242424242." }]).result;
    assert.deepEqual(textsSent(requests[2]), ["Use [card]."]);
  },

  async "What day is it"(example) {
    const { printed, requests } = await example.inNode({ replies: [claudeSays("Monday.")] });

    assert.match(JSON.stringify(requests[0].body.system), /Today is \w{3} \w{3} \d\d \d{4}\./);
    assert.equal(printed, "Used 15 tokens.\n");
  },
};
