// Prints the requests and the bytes that it takes to sum a field of 50 records of 2 KB, in three ways.

import assert from "node:assert/strict";
import { Agent, tool } from "agentfold";
import { codeTool } from "agentfold/code";

const IDS = Array.from({ length: 50 }, (_, index) => index + 1);
const SUM = 12_750;
const SCRIPT = `let sum = 0;
for (let id = 1; id <= 50; id++) sum += (await tools.get_order({ id })).total;
return sum;`;

const getOrder = tool({
  name: "get_order",
  description: "Gets an order",
  parameters: { id: { type: "integer", required: true } },
  execute: ({ id }) => ({ id, total: id * 10, notes: "A line of an order's notes. ".repeat(72) }),
});

/** The model makes the calls of each of `steps`, and then answers with the sum of the results that it was sent. */
async function measure(tools, steps) {
  const traffic = { requests: 0, bytes: 0 };

  async function fetch(_, { body }) {
    const calls = steps[traffic.requests++];
    traffic.bytes += body.length;
    const { messages } = await new Response(body).json();
    const delta = calls ? { tool_calls: calls.map(toWire) } : { content: String(sumIn(messages)) };
    const chunk = { choices: [{ delta, finish_reason: calls ? "tool_calls" : "stop" }] };
    return new Response(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  }

  const model = { protocol: "openai-compat", model: "mock", baseURL: "http://mock.invalid/v1", fetch };
  const { text } = await new Agent({ model, tools, maxSteps: 60 }).run("What do orders 1 to 50 come to?")
    .result;
  assert.equal(Number(text), SUM);
  return traffic;
}

function toWire([name, args], index) {
  return { index, id: `call_${args.id ?? 0}`, function: { name, arguments: JSON.stringify(args) } };
}

function sumIn(messages) {
  const results = messages.filter(({ role }) => role === "tool").map(({ content }) => JSON.parse(content));
  return results.reduce((sum, { total, value }) => sum + (total ?? value), 0);
}

const calls = IDS.map((id) => ["get_order", { id }]);
const oneByOne = await measure(
  [getOrder],
  calls.map((call) => [call]),
);
const atOnce = await measure([getOrder], [calls]);
const script = await measure([codeTool({ tools: [getOrder] })], [[["run_code", { code: SCRIPT }]]]);
console.log(JSON.stringify({ oneByOne, atOnce, script }));
