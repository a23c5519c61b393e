// Two conversations in one store, of 100 and of 10,000 folded turns, and an endpoint that serves them.

import { createHandler } from "../../tests/package/node_modules/agentfold/pkg/http/index.js";
import { Agent, AgentContext, tool } from "../../tests/package/node_modules/agentfold/pkg/index.js";
import { watchReads } from "../../tests/package/support/store-internals.mjs";

export const LENGTHS = [100, 10_000];

const OWNER = "owner";
const RECORDS_PER_APPEND = 80;
const SENTENCE = "A sentence of ordinary length, with a naïve word in it. ";

const look = tool({
  name: "look",
  description: "Looks",
  parameters: { type: "object" },
  execute: () => SENTENCE,
});

/** Each turn has a call, so that the ids which must stay unique grow with the conversation. */
async function chat({ messages }) {
  if (messages.at(-1).role === "tool") return { content: SENTENCE.repeat(4) };
  return { toolCalls: [{ id: crypto.randomUUID(), name: "look", args: {} }] };
}

/** As the first release stored it, without views. */
async function recordsOf(agent, turns) {
  const context = new AgentContext();
  for (let turn = 0; turn < turns; turn++) {
    await agent.run(SENTENCE, { context, $inputId: `question-${turn}` }).result;
  }
  const { version, records } = context.toJSON();
  context[Symbol.dispose ?? Symbol.for("Symbol.dispose")]();
  return records.map((record) => JSON.stringify({ version, ...record, view: undefined }));
}

/** Gives a function that sends `count` messages to the conversation of that length, and tells the bytes read. */
export async function prepare(store) {
  const agent = new Agent({
    model: { chat },
    tools: [look],
    fold: { atTokens: 2500, summarize: () => SENTENCE },
  });
  // workerd may start an object anew between two requests.
  const isFilled = (await store.list()).length > 0;
  for (const turns of isFilled ? [] : LENGTHS) {
    const records = await recordsOf(agent, turns);
    for (let position = 0; position < records.length; position += RECORDS_PER_APPEND) {
      const batch = records.slice(position, position + RECORDS_PER_APPEND);
      await store.append(JSON.stringify([OWNER, String(turns)]), position, batch);
    }
  }
  const handler = createHandler({ agent, store, authorize: () => ({ owner: OWNER }) });
  let bytesRead = 0;
  watchReads(store, (record) => {
    bytesRead += record.length;
  });
  return async (turns, count) => {
    const before = bytesRead;
    for (let sent = 0; sent < count; sent++) await post(handler, String(turns));
    return bytesRead - before;
  };
}

async function post(handler, id) {
  const messages = [{ id: crypto.randomUUID(), role: "user", parts: [{ type: "text", text: SENTENCE }] }];
  const init = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ id, messages }),
  };
  const text = await (await handler(new Request("http://localhost/chat", init))).text();
  if (!text.includes('"finishReason":"stop"')) throw new Error(`A turn failed: ${text}`);
}
