import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { AgentContext } from "agentfold";
import { fromModelMessages } from "agentfold/ai-sdk";
import { fileStore } from "agentfold/stores/file";
import { transform } from "esbuild";
import { callBlock, claudeReply, textBlock } from "../../../support/ai-sdk.mjs";
import { claudeSays, textsSent } from "../../support/given.mjs";
import { examplesOn } from "../../support/manual.mjs";

const STORED = [
  { role: "user", content: "Hello" },
  { role: "assistant", content: [{ type: "text", text: "How can I help?" }] },
];

/** What the program and its port must both print, send and save. */
const PRINTED = `Let me look.
Approved refund {"order":"A7","euros":80}
I have refunded it.
{ topic: 'Broken kettle', resolved: true }
`;
const FOUND = '{"order":"A7","item":"kettle","euros":80}';
const SAVED = [
  { role: "user", content: "Hello" },
  { role: "assistant", content: "How can I help?" },
  { role: "user", content: "Order A7 arrived broken." },
  {
    role: "assistant",
    content: "Let me look.\n",
    toolCalls: [{ id: "1", name: "findOrder", args: { order: "A7" } }],
  },
  { role: "tool", toolCallId: "1", content: FOUND },
  {
    role: "assistant",
    content: "",
    toolCalls: [{ id: "2", name: "refund", args: { order: "A7", euros: 80 } }],
  },
  { role: "tool", toolCallId: "2", content: "Refunded 80 euros." },
  { role: "assistant", content: "I have refunded it.\n" },
];
const SENT = [...SAVED.map(({ content }) => content).filter(Boolean), "Write a ticket."];

function replies() {
  const calling = (...blocks) => claudeReply(blocks, { reason: "tool_use" });
  const ticket = '{"topic":"Broken kettle","resolved":true}';
  const text = { type: "text", text: ticket };
  const usage = { input_tokens: 10, output_tokens: 5 };
  const whole = { type: "message", content: [text], stop_reason: "end_turn", usage };
  return [
    calling(textBlock("Let me ", "look.\n"), callBlock("1", "findOrder", '{"order":"A7"}')),
    calling(callBlock("2", "refund", '{"order":"A7","euros":80}')),
    claudeSays("I have refunded it.\n"),
    ({ body }) => (body.stream ? claudeSays(ticket) : Response.json(whole)),
  ];
}

/** Runs the program or its port, and returns its working directory. */
async function assertHandlesRefund(example) {
  const shop = examplesOn("docs/guides/migrating.md").find(({ fileName }) => fileName === "shop.ts");
  const { code } = await transform(shop.code, { loader: "ts", define: { "console.log": "terminal.log" } });
  const files = { "shop.js": code, "ada.json": JSON.stringify(STORED) };
  const { printed, requests, directory } = await example.inNode({ replies: replies(), files });

  assert.equal(printed, PRINTED);
  assert.deepEqual(
    requests.map(textsSent),
    [3, 5, 6, 8].map((length) => SENT.slice(0, length)),
  );
  for (const { body } of requests) {
    assert.equal(body.system[0].text, "You help the customers of a shop.");
    assert.deepEqual(
      body.tools.map(({ name }) => name),
      ["findOrder", "refund"],
    );
  }
  assert.deepEqual(requests[3].body.output_config.format.schema.required, ["topic", "resolved"]);
  return directory;
}

export const SUPPORTING_FILES = ["shop.ts"];

export const EXAMPLES = {
  async "streamText({"(example) {
    const directory = await assertHandlesRefund(example);
    const saved = JSON.parse(await readFile(join(directory, "ada.json"), "utf8"));
    assert.deepEqual(fromModelMessages(saved), SAVED);
  },

  async "fromTools(tools)"(example) {
    const directory = await assertHandlesRefund(example);
    const { messages } = await AgentContext.open(fileStore(join(directory, "conversations")), "ada");
    assert.deepEqual(messages, SAVED);
  },

  async "Name a fjord."(example) {
    const { printed } = await example.inNode({ replies: [claudeSays("Sognefjord.")] });
    assert.deepEqual(JSON.parse(printed), [
      { role: "user", content: "Name a fjord." },
      { role: "assistant", content: "Sognefjord." },
    ]);
  },

  async "Name a river."(example) {
    const { printed } = await example.inNode({ replies: [claudeSays("Glomma.")] });
    assert.deepEqual(JSON.parse(printed), [
      { role: "system", content: "Answer in one word." },
      { role: "user", content: "Name a river." },
      { role: "assistant", content: "Glomma." },
    ]);
  },
};
