// The bytes that a run of 50 steps sends over HTTP and over a WebSocket. Every run gives the same counts.

import assert from "node:assert/strict";
import { Agent, tool } from "../pkg/entries/node.js";
import { webSocket } from "../pkg/transports/index.js";

const STEPS = 50;

const getOrder = tool({
  name: "get_order",
  description: "Gets an order",
  parameters: { id: { type: "integer", required: true } },
  execute: ({ id }) => ({ id, total: id * 10, notes: "A line of an order's notes. ".repeat(72) }),
});

/** Asks for one order in each step, and answers in the last with the sum of the totals that it has seen. */
class Provider {
  requests = 0;
  bytes = 0;
  #held = { id: undefined, items: [] };

  /** Takes a request's text, and gives that of the event which completes its response. */
  answer(text) {
    this.requests += 1;
    this.bytes += Buffer.byteLength(text);
    const { previous_response_id: previous, input } = JSON.parse(text);
    if (previous) assert.equal(previous, this.#held.id);
    const items = [...(previous ? this.#held.items : []), ...input];
    const output = [this.requests < STEPS ? callFor(this.requests) : answerTo(items)];
    // As long as OpenAI's ids are.
    const id = `resp_${String(this.requests).padStart(50, "0")}`;
    this.#held = { id, items: [...items, ...output] };
    return JSON.stringify({ type: "response.completed", response: { id, status: "completed", output } });
  }
}

function callFor(id) {
  return { type: "function_call", call_id: `call_${id}`, name: "get_order", arguments: `{"id":${id}}` };
}

function answerTo(items) {
  const results = items.filter(({ type }) => type === "function_call_output");
  const sum = results.reduce((total, { output }) => total + JSON.parse(output).total, 0);
  return { type: "message", role: "assistant", content: [{ type: "output_text", text: String(sum) }] };
}

function overHttp(provider) {
  const fetch = async (_, { body }) =>
    new Response(`data: ${provider.answer(Buffer.from(body).toString())}\n\n`);
  return { fetch };
}

function overSocket(provider) {
  class WebSocket extends EventTarget {
    readyState = 1;

    send(text) {
      this.dispatchEvent(new MessageEvent("message", { data: provider.answer(text) }));
    }

    close() {}
  }
  return { transport: webSocket({ WebSocket }) };
}

async function measure(over) {
  const provider = new Provider();
  const model = {
    protocol: "openai-responses",
    model: "mock",
    baseURL: "http://mock.invalid/v1",
    ...over(provider),
  };
  const agent = new Agent({ model, tools: [getOrder], maxSteps: STEPS });
  const { text } = await agent.run("What do orders 1 to 49 come to?").result;
  assert.equal(text, "12250");
  return { requests: provider.requests, bytes: provider.bytes };
}

console.table({ HTTP: await measure(overHttp), WebSocket: await measure(overSocket) });
