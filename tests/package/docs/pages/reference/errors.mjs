import assert from "node:assert/strict";
import { Agent } from "agentfold";
import { collect, ofType } from "../../../support/events.mjs";

export const EXAMPLES = {
  async retryAfterMs(example) {
    const refusal = new Response("Slow down", { status: 429, headers: { "retry-after": "0.002" } });
    const { model } = await example.inNode({ replies: [refusal, new Response("Hello.")] });
    const run = new Agent({ model }).run("Hi");
    const [{ error, delayMs }] = ofType(await collect(run), "retry");

    assert.deepEqual({ code: error.code, delayMs }, { code: "rate_limited", delayMs: 2 });
    assert.equal((await run.result).text, "Hello.");
  },
};
