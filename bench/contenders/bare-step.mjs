// One step of the bare loops: no validation, errors, retries or events.

import { API_KEY, MODEL, SYSTEM, WORK } from "./settings.mjs";

/** `messages` is the last field, so that more can be appended to its JSON. */
export function firstRequest(messages) {
  return {
    model: MODEL,
    stream: true,
    tools: [{ type: "function", function: WORK }],
    messages: [{ role: "system", content: SYSTEM }, ...messages],
  };
}

/** Asks the model and runs its calls. Gives the messages to add, which are none after the answer. */
export async function step({ baseURL, body, execute, onText }) {
  const headers = { "content-type": "application/json", authorization: `Bearer ${API_KEY}` };
  const response = await fetch(`${baseURL}/chat/completions`, { method: "POST", headers, body });
  const reply = await readReply(response.body.getReader(), onText);
  if (reply.tool_calls.length === 0) return [];

  const messages = [reply];
  for (const call of reply.tool_calls) {
    const content = await execute(JSON.parse(call.function.arguments));
    messages.push({ role: "tool", tool_call_id: call.id, content });
  }
  return messages;
}

async function readReply(reader, onText) {
  const reply = { role: "assistant", content: "", tool_calls: [] };
  const decoder = new TextDecoder();
  let unfinished = "";
  for (;;) {
    const { done, value } = await reader.read();
    if (done) return reply;
    const events = (unfinished + decoder.decode(value, { stream: true })).split("\n\n");
    unfinished = events.pop();
    for (const event of events) {
      const data = event.slice("data: ".length);
      if (data !== "[DONE]") addDelta(reply, JSON.parse(data).choices[0]?.delta, onText);
    }
  }
}

function addDelta(reply, delta, onText) {
  if (delta?.content) {
    reply.content += delta.content;
    onText(delta.content);
  }
  for (const { index, ...call } of delta?.tool_calls ?? []) {
    if (reply.tool_calls[index]) reply.tool_calls[index].function.arguments += call.function.arguments;
    else reply.tool_calls[index] = call;
  }
}
