import assert from "node:assert/strict";
import { Agent } from "agentfold";
import { REPLY_IN } from "../../../node/fixtures/protocols.mjs";
import { collect, ofType } from "../../../support/events.mjs";
import { API_KEY, claudeSays } from "../../support/given.mjs";

export const EXAMPLES = {
  async "Name a fjord"(example) {
    const replies = [claudeSays("Sognefjord."), REPLY_IN.gemini({ text: "205 km." })];
    const { printed, requests } = await example.inNode({ replies });

    assert.equal(printed, "205 km.\n");
    const history = requests[1].body.contents.map(({ parts }) => parts[0].text);
    assert.deepEqual(history, ["Name a fjord.", "Sognefjord.", "How long is it?"]);
  },

  async "function proxy"(example) {
    const refusal = new Response("Slow down", { status: 429, headers: { "retry-after-ms": "2" } });
    const { proxy, requests } = await example.inNode({ replies: [refusal, claudeSays("Hello.")] });
    const paths = [];
    const fetch = (url, init) => {
      paths.push(String(url));
      return proxy(new Request(new URL(url, "http://site.test"), init));
    };
    const model = { protocol: "anthropic", model: "claude-sonnet-5-6", baseURL: "/llm/v1", fetch };
    const run = new Agent({ model }).run("Hi");
    const [retry] = ofType(await collect(run), "retry");

    assert.equal(retry.delayMs, 2);
    assert.equal((await run.result).text, "Hello.");
    assert.equal(paths[0], "/llm/v1/messages");
    assert.equal(requests[0].headers["x-api-key"], API_KEY);
  },

  async "A kitten"(example) {
    const data = [
      { index: 0, embedding: [1, 0] },
      { index: 1, embedding: [0, 1] },
    ];
    const { vectors } = await example.inNode({ replies: [Response.json({ data })], read: ["vectors"] });

    assert.deepEqual(vectors, [Float32Array.of(1, 0), Float32Array.of(0, 1)]);
  },

  async "You said"(example) {
    const { printed } = await example.inNode();
    assert.equal(printed, "You said: Hello\n");
  },
};
