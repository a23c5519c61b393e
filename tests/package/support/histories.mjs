// Ordinary histories that some chat templates refuse. The live tests send them to llama.cpp's server, and the tests in
// Node to a recording of it.

import assert from "node:assert/strict";
import { collect, ofType } from "./events.mjs";

export const RECORDING = new URL("../node/fixtures/llama-cpp-refusals.json", import.meta.url);

const user = (content) => ({ role: "user", content });
const reply = (content) => ({ role: "assistant", content });
const system = (content) => ({ role: "system", content });
const file = (type, mediaType, data) => ({ type, mediaType, data });
const IMAGE = file("image", "image/png", "iVBORw0KGgo=");

function step(ids, result = (id) => `word-${id}`) {
  const toolCalls = ids.map((id) => ({ id, name: "look", args: { city: "Oslo" } }));
  const results = ids.map((id) => ({ role: "tool", toolCallId: id, content: result(id) }));
  return [{ role: "assistant", content: "", toolCalls }, ...results];
}

/** Each text that starts with `word-` must reach the server, whatever else is changed. */
export const HISTORIES = {
  "a question": [user("word-1")],
  "two user messages": [user("word-1"), user("word-2")],
  "two replies": [user("word-1"), reply("word-2"), reply("word-3"), user("word-4")],
  "an empty reply": [user("word-1"), reply(""), user("word-2")],
  "a greeting first": [reply("word-1"), user("word-2")],
  "two system messages": [system("word-1"), user("word-2")],
  "a late system message": [user("word-1"), reply("word-2"), system("word-3"), user("word-4")],
  "a call": [user("word-1"), ...step(["call_1"])],
  "a call first": step(["call_1"]),
  "two calls": [user("word-1"), ...step(["call_1", "call_2"])],
  "a user message after a result": [user("word-1"), ...step(["call_1"]), user("word-2")],
  "an image": [user([{ type: "text", text: "word-1" }, IMAGE])],
  "an image in a result": [user("word-1"), ...step(["call_1"], () => [IMAGE])],
  "a PDF and a sound": [
    user([file("file", "application/pdf", "JVBERi0x"), file("file", "audio/wav", "AAAA")]),
  ],
  "all at once": [
    reply("word-1"),
    user("word-2"),
    user([IMAGE]),
    ...step(["call_1", "call_2"]),
    system("word-3"),
    user("word-4"),
  ],
};

const look = {
  name: "look",
  description: "Looks at a city",
  parameters: { type: "object", properties: { city: { type: "string" } } },
};

/**
 * Runs a history under a model name that gives nothing away, and checks that it is answered and left as it was.
 * Gives each request's `outline` with its `status`, and the `error` of a refused one.
 */
export async function answerHistory({ Agent, AgentContext }, history, { fetch, ...config }) {
  const exchanges = [];
  let accepted;
  async function watchedFetch(url, init) {
    const body = JSON.parse(await new Response(init.body).text());
    const response = await fetch(url, init, outline(body));
    const error = response.ok ? undefined : (await response.clone().json()).error;
    exchanges.push({ outline: outline(body), status: response.status, error });
    accepted = JSON.stringify(body);
    return response;
  }

  const model = { protocol: "openai-compat", model: "local", fetch: watchedFetch, ...config };
  const agent = new Agent({ model, system: "word-0", tools: [look], maxTokens: 1, maxSteps: 1 });
  const context = new AgentContext();
  for (const message of history) context.add(message);
  const before = context.messages;
  const run = agent.run([], { context });
  const events = await collect(run);

  assert.equal((await run.result).steps, 1);
  assert.deepEqual(context.messages.slice(0, before.length), before);
  for (const word of JSON.stringify(history).match(/word-\w+/g) ?? []) {
    assert.ok(accepted.includes(word), `${word} was not sent`);
  }
  assert.equal(ofType(events, "warning").length > 0, exchanges.length > 1);
  return exchanges;
}

/** All that a template's checks look at: the roles, the calls, the lengths of their ids, and the kinds of parts. */
function outline({ messages = [] }) {
  const describe = ({ role, content, tool_calls = [] }) => {
    const parts = Array.isArray(content) ? content.map(({ type }) => type) : [];
    const calls = tool_calls.map(({ id }) => `call${id.length}`);
    return [role, ...parts, ...calls].join("+");
  };
  return messages.map(describe).join(" ");
}
