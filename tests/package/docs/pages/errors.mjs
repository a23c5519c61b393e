import assert from "node:assert/strict";
import { Agent } from "agentfold";
import { testModel } from "agentfold/testing";
import { collect, ofType } from "../../support/events.mjs";
import { contentsOf } from "../support/given.mjs";

export const EXAMPLES = {
  async "agent.resume(context)"(example) {
    const model = testModel([{ error: { status: 429, retryAfterMs: 90_000 } }, { text: "Sognefjord." }]);
    const waits = [];
    const given = { agent: new Agent({ model }), sleep: (ms) => waits.push(ms) };
    const { context } = await example.inNode({ given, read: ["context"] });

    assert.deepEqual(waits, [90_000]);
    assert.deepEqual(contentsOf(context), ["Name a fjord.", "Sognefjord."]);
  },

  async "send(request, signal)"(example) {
    const refusal = new Response("Slow down", { status: 429, headers: { "retry-after": "0.002" } });
    const responses = [refusal, new Response("Hello.")];
    const { run } = await example.inNode({ given: { send: () => responses.shift() }, read: ["run"] });
    const [{ error, delayMs }] = ofType(await collect(run), "retry");

    assert.deepEqual({ code: error.code, delayMs }, { code: "rate_limited", delayMs: 2 });
    assert.equal((await run.result).text, "Hello.");
  },
};
