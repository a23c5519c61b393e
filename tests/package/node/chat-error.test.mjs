import assert from "node:assert/strict";
import { test } from "node:test";
import { AgentError } from "agentfold";
import { readChatError } from "agentfold/ai-sdk";
import { aiSdkClient } from "../support/chat-clients.mjs";
import { endpoint, texts } from "../support/endpoint.mjs";
import { calling, payTool } from "../support/tools.mjs";

test("a stale approval's error is a sentence", async () => {
  const chat = endpoint("ai-sdk", [calling("pay"), ...texts("Paid.")], { tools: [payTool().pay] });
  const user = chat.client();
  await user.say("Pay.");
  await (await chat.reload()).decide(true);
  await user.decide(true);

  const { code, message } = readChatError(user.chat.error);
  assert.equal(code, "invalid_input");
  assert.match(message, /^This call is no longer waiting.*\.$/);
});

test("a failed run's error has its code", async () => {
  const model = { chat: () => Promise.reject(new AgentError("quota", "Account 7 is empty.")) };
  const user = endpoint("ai-sdk", [], { model }).client();
  await user.say("Hi");
  assert.deepEqual(readChatError(user.chat.error), {
    code: "quota",
    message: "the server's quota at the model's provider is used up",
  });
});

test("a failure that is not agentfold's keeps its text", async () => {
  for (const body of ["Bad Gateway: try later", "null", '{"error":"down"}']) {
    const fetch = async () => new Response(body, { status: 502 });
    const user = aiSdkClient({ url: "http://localhost/chat", fetch });
    await user.say("Hi");
    assert.deepEqual(readChatError(user.chat.error), { code: undefined, message: body });
  }
});

test("an AgentError keeps its code", () => {
  const error = new AgentError("store", "full: no room");
  assert.deepEqual(readChatError(error), { code: "store", message: "full: no room" });
});
