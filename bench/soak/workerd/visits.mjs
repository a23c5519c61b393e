// What the soak's clients do, and the provider that answers them. Each visit checks what it gets.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { PROTOCOLS } from "../../../tests/package/support/chat-clients.mjs";
import { talkTo } from "../../../tests/package/support/endpoint.mjs";
import { callReply, deltaEvent, errorReply, textReply } from "../../../tests/package/support/openai.mjs";
import { ownDefinitionsIn } from "../own-tools.mjs";

const PADDING = " Some words.".repeat(200);

/** Does what the first word of the last message says. */
export async function provide(request) {
  // A client that disconnects can cut the Worker's request short.
  const text = await request.text().catch(() => undefined);
  if (text === undefined) return errorReply(400, "The request broke off.");
  const body = JSON.parse(text);
  const { sent, expected } = ownDefinitionsIn(body);
  if (!isDeepStrictEqual(sent, expected)) return errorReply(400, "These are not the agent's own tools.");
  const { role, content } = body.messages.at(-1);
  const [word] = content.split(" ");
  if (role === "tool" || word === "talk") return textReply(...Array(20).fill("A word. "), "Done.");
  if (word === "fail") return errorReply(500, "It failed.");
  if (word !== "stall") return callReply({ id: randomUUID(), name: word });
  const start = (stream) => stream.enqueue(new TextEncoder().encode(deltaEvent({ content: "Well" })));
  return new Response(new ReadableStream({ start }), { headers: { "content-type": "text/event-stream" } });
}

async function converse({ user }, word) {
  await user.say(word + PADDING);
  assert.deepEqual(user.errors, []);
  assert.match(user.lines().at(-1), /Done\.$/);
}

const VISITS = {
  talk: (visit) => converse(visit, "talk"),
  callTool: (visit) => converse(visit, "look"),
  breakTool: (visit) => converse(visit, "break"),

  async approve({ kind, user, chat, id }) {
    if (kind === "stateless") return;
    await user.say(`pay${PADDING}`);
    assert.equal((await chat.history(id)).status, "paused");
    await user.decide(true);
    assert.match(user.lines().at(-1), /Done\.$/);
  },

  async fail({ user }) {
    await user.say(`fail${PADDING}`);
    assert.match(user.errors[0], /^provider/);
  },

  async sendNonsense({ chat, id }) {
    const response = await chat.post(chat.body(id, []));
    assert.equal((await response.json()).error.code, "invalid_input");
  },

  async disconnect({ kind, chat, id, stop }) {
    const response = await chat.post(chat.body(id, [chat.message("question", "user", `stall${PADDING}`)]));
    assert.equal(response.status, 200);
    await response.body.cancel();
    if (kind === "object") assert.equal((await stop()).status, 204);
  },
};

/** Gives a function for each visit of each protocol's client to each kind of endpoint. */
export function planVisits(origin, fetch) {
  function prepare(kind, protocol) {
    const url = `${origin}/${kind}/${protocol}`;
    const id = randomUUID();
    const chat = talkTo(protocol, url, fetch);
    const headers = { "content-type": "application/json" };
    const stop = () => fetch(`${url}/${id}/stop`, { method: "POST", headers });
    return { kind, id, chat, stop, user: chat.client({ id }) };
  }

  const plan = [];
  for (const visit of Object.values(VISITS)) {
    for (const kind of ["stateless", "stored", "object"]) {
      for (const protocol of Object.keys(PROTOCOLS)) plan.push(() => visit(prepare(kind, protocol)));
    }
  }
  return plan;
}
