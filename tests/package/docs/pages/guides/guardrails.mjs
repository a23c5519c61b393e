import assert from "node:assert/strict";
import { claudeReply, textBlock } from "../../../support/ai-sdk.mjs";
import { callsThenRepeats, claudeSays, textsSent } from "../../support/given.mjs";

export const EXAMPLES = {
  async hasCard(example) {
    const { agent, printed, requests } = await example.inNode({ read: ["agent"] });
    const { blocked } = await agent.run([{ type: "text", text: "Use 4242424242424242." }]).result;

    assert.equal(printed, "true Please don't send card numbers here.\n");
    assert.deepEqual([blocked, requests], [true, []]);
  },

  async hideCards(example) {
    const text = "Card 4242 4242 4242 4242, order 17, or 4000-0566-5566-5556";
    const hidden = "Card [card], order 17, or [card]";
    let pieces = [...text];
    const replies = () => claudeReply([textBlock(...pieces)]);
    const { agent, printed } = await example.inNode({ replies, read: ["agent"] });
    assert.equal(printed, hidden);

    for (let cut = 1; cut < text.length; cut++) {
      pieces = [text.slice(0, cut), text.slice(cut)];
      assert.equal((await agent.run("Again").result).text, hidden);
    }
  },

  async promisesRefund(example) {
    const verdict = (promisesRefund) => claudeSays(JSON.stringify({ promisesRefund }));
    const replies = [
      claudeSays("Yes, all of it."),
      verdict(true),
      claudeSays("Let me check."),
      verdict(false),
    ];
    const { agent, printed, requests } = await example.inNode({ replies, read: ["agent"] });

    assert.deepEqual(
      [printed, textsSent(requests[1])],
      ["A colleague will answer you.\n", ["Yes, all of it."]],
    );
    assert.equal((await agent.run("Well?").result).text, "Let me check.");
  },

  async send_email(example) {
    const replies = callsThenRepeats("send_email", { to: "eve@elsewhere.test", text: "Hello" });
    const { requests } = await example.inNode({ replies });

    assert.match(textsSent(requests[1]).at(-1), /You may only write to colleagues/);
  },
};
