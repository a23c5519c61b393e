// What syncChat keeps and replaces when the endpoint's messages differ from the page's.

import assert from "node:assert/strict";
import { test } from "node:test";
import { AgentError } from "agentfold";
import { syncChat } from "agentfold/ai-sdk";
import { endpoint, texts } from "../support/endpoint.mjs";
import { calling, slowTool } from "../support/tools.mjs";
import { eventually } from "../support/waiting.mjs";

/** Resolves once the chat has been loaded. Gives the statuses of all loads. */
async function startSync(t, { handler }, user, limit) {
  const statuses = [];
  const sync = syncChat(user.chat, {
    limit,
    api: "http://localhost/chat",
    fetch: (url, init) => handler(new Request(url, { ...init, headers: { owner: "alice" } })),
    onLoad: ({ status }) => statuses.push(status),
  });
  t.after(sync.close);
  await eventually(() => statuses.length > 0, "the first load");
  return statuses;
}

test("a message that is refused during another's run stays, with its error, and can be sent again", async (t) => {
  const { slow, started, finish } = slowTool();
  const chat = endpoint("ai-sdk", [calling("slow"), ...texts("A.", "B.")], { tools: [slow] });
  const asking = chat.say("a");
  await started;
  const user = chat.client();
  await user.say("b");
  const statuses = await startSync(t, chat, user);
  assert.equal(statuses[0], "running");

  finish("Done.");
  await asking;
  await eventually(() => statuses.includes("idle"), "the run's end");
  assert.deepEqual(user.lines().slice(-2), ["assistant: A.", "user: b"]);
  assert.match(user.chat.error.message, /context_busy/);

  await user.chat.sendMessage();
  assert.deepEqual(user.lines().slice(-3), ["assistant: A.", "user: b", "assistant: B."]);
});

test("an error stays if the run has failed", async (t) => {
  const model = { chat: () => Promise.reject(new AgentError("bad_request", "No.")) };
  const chat = endpoint("ai-sdk", [], { model });
  const user = chat.client();
  await user.say("a");
  // As in a page that was cut off before the reply began.
  user.chat.messages = user.messages().slice(0, 1);

  await startSync(t, chat, user);
  assert.equal(user.messages().at(-1).metadata.ending.status, "failed");
  assert.match(user.chat.error.message, /bad_request/);
});

test("the ending of a run that left no reply stays in the page that asked", async (t) => {
  const chat = endpoint("ai-sdk", [], { budget: { tokens: 0 } });
  const user = chat.client();
  await user.say("a");
  await startSync(t, chat, user);
  assert.deepEqual(user.messages().at(-1).metadata, { ending: { status: "budget_exceeded" } });
});

test("with a small limit, no message leaves the page when another comes", async (t) => {
  const chat = endpoint("ai-sdk", texts(..."ABCDEFG"));
  for (const text of "abcdef") await chat.say(text);
  const user = chat.client();
  await startSync(t, chat, user, 2);
  await chat.say("g");
  await eventually(() => user.lines().at(-1) === "assistant: G", "the new turn");
  assert.deepEqual(user.lines().slice(-4), ["user: f", "assistant: F", "user: g", "assistant: G"]);
});
