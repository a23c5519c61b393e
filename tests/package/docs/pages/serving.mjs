import assert from "node:assert/strict";
import { memoryStore } from "agentfold/stores";
import { talkTo } from "../../support/endpoint.mjs";
import { agentAnswering } from "../support/given.mjs";

function userOf(request) {
  return request.headers.get("owner") === "alice" ? { id: "alice" } : undefined;
}

export const EXAMPLES = {
  async "createHandler({"(example) {
    const given = { agent: agentAnswering("Hello."), store: memoryStore(), userOf };
    const { handler } = await example.inNode({ given, read: ["handler"] });
    const chat = talkTo("ai-sdk", "http://localhost/chat", (url, init) => handler(new Request(url, init)));

    await chat.client().say("Hi");
    assert.deepEqual((await chat.reload()).lines(), ["user: Hi", "assistant: Hello."]);
    assert.equal((await chat.ask("Hi", { owner: "a stranger" })).status, 401);
  },

  async "conversationObject({"(example) {
    const { origin } = await example.inWorkerd({
      prelude: new URL("../fixtures/worker.mjs", import.meta.url),
      durableObjects: { CONVERSATIONS: "Conversation" },
      vars: { DB: "a database" },
    });
    const chat = talkTo("ai-sdk", origin);

    await chat.client().say("Hi");
    assert.equal((await chat.reload()).lines().at(-1), "assistant: alice has a database");
  },
};
