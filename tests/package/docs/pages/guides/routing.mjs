import assert from "node:assert/strict";
import { setImmediate as nextTurn } from "node:timers/promises";
import { REPLY_IN } from "../../../node/fixtures/protocols.mjs";
import { claudeCalls, claudeSays } from "../../support/given.mjs";

export const EXAMPLES = {
  async "Name a fjord"(example) {
    const replies = [new Response("Wrong key", { status: 401 }), REPLY_IN.gemini({ text: "Sognefjord." })];
    const { printed } = await example.inNode({ replies });

    assert.equal(printed, "claude-sonnet-5-6 failed: auth\ngemini-flash-latest answered\n");
  },

  async "budget: {"(example) {
    const replies = [claudeCalls("search", {}, { input_tokens: 100_000 })];
    const { status, usage } = await example.inNode({ replies, read: ["status", "usage"] });

    assert.equal(status, "budget_exceeded");
    assert.equal(usage.cost.toFixed(6), "0.300075");
  },

  async "concurrency: 2"(example) {
    const inFlight = [];
    let count = 0;
    async function reply() {
      inFlight.push(++count);
      await nextTurn();
      count--;
      return claudeSays("A city.");
    }
    await example.inNode({ replies: reply });

    assert.equal(inFlight.length, 4);
    assert.equal(Math.max(...inFlight), 2);
  },
};
