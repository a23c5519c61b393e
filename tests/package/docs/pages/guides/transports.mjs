import assert from "node:assert/strict";
import { calls, says } from "../../../support/responses.mjs";
import { sseEvent, sseResponse } from "../../../support/sse.mjs";
import { API_KEY } from "../../support/given.mjs";

/** A `WebSocket` that opens no connection, and plays `replies`. */
function stubSocket(replies) {
  const seen = { handshakes: [], messages: [] };
  class WebSocket extends EventTarget {
    readyState = 1;

    constructor(url, { headers }) {
      super();
      seen.handshakes.push([url, headers.authorization]);
    }

    send(text) {
      seen.messages.push(JSON.parse(text));
      for (const event of replies.shift()) {
        this.dispatchEvent(new MessageEvent("message", { data: JSON.stringify(event) }));
      }
    }

    close() {}
  }
  return { WebSocket, ...seen };
}

export const EXAMPLES = {
  async "Where is order 7?"(example) {
    const { WebSocket, handshakes, messages } = stubSocket([
      calls("get_order", { id: 7 }),
      says("It has shipped."),
    ]);
    const { printed } = await example.inNode({ globals: { WebSocket } });

    assert.equal(printed, "It has shipped.\n");
    assert.deepEqual(handshakes, [["wss://api.openai.com/v1/responses", `Bearer ${API_KEY}`]]);
    assert.deepEqual(
      messages[1].input.map(({ output }) => output),
      ['{"id":7,"status":"shipped"}'],
    );
  },

  async '"/llm/v1"'(example) {
    const page = await example.inChromium();
    await page.routeWebSocket("**/llm/v1/responses", (socket) => {
      socket.onMessage(() => {
        for (const event of says("Hello.")) socket.send(JSON.stringify(event));
      });
    });
    await page.reload();

    const text = await page.evaluate(async () => {
      const { agent } = await import("/example.js");
      return (await agent.run("Hi").result).text;
    });
    assert.equal(text, "Hello.");
  },

  async '"/report"'(example) {
    const replies = () => sseResponse(says("Done.").map((event) => sseEvent(event)));
    const { agent, requests } = await example.inNode({ replies });
    const { context } = await agent.run("/report on tides").result;
    await agent.run("Thanks", { context }).result;

    const sent = requests.map(({ body }) => `${body.model} ${body.background}`);
    assert.deepEqual(sent, ["gpt-5-pro true", "gpt-5 undefined"]);
  },

  async "tidal power"(example) {
    const replies = [sseResponse(says("Tides turn.").map((event) => sseEvent(event)))];
    const { printed, requests } = await example.inNode({ replies });

    assert.equal(printed, "Tides turn.\n");
    assert.deepEqual([requests[0].body.background, requests[0].body.store], [true, true]);
  },
};
