// Lists, seeds and the server's own turns, on Durable Objects.

import assert from "node:assert/strict";
import { test } from "node:test";
import { talkTo } from "../support/endpoint.mjs";
import { callReply, textReply } from "../support/openai.mjs";
import { startProvider } from "../support/provider.mjs";
import { deferred, eventually, never } from "../support/waiting.mjs";
import { startWorker } from "../support/workerd.mjs";

const FIXTURE = new URL("fixtures/managed.mjs", import.meta.url);
const HOUR = 3_600_000;
const YEAR = 365 * 24 * HOUR;

async function start(t) {
  const hanging = deferred();
  const { baseURL, requests } = await startProvider(t, ({ body }) => {
    const { content } = body.messages.at(-1);
    if (content === "hang") return never(hanging.resolve());
    return content === "pay"
      ? callReply({ id: "call_1", name: "pay", args: {} })
      : textReply(`Re: ${content}`);
  });
  const options = { vars: { BASE_URL: baseURL }, durableObjects: { Conversation: "Conversation" } };
  const worker = await startWorker(t, FIXTURE, options);
  const asked = () => requests.map(({ body }) => body.messages.at(-1).content);
  return { ...worker, ...reach(worker.origin), requests, asked, hanging: hanging.promise };
}

function reach(origin) {
  const post = (path, body) => fetch(`${origin}/${path}`, { method: "POST", body });
  return {
    chat: talkTo("ai-sdk", `${origin}/managed`),
    send: async (input, options) => assert.ok((await post("send", JSON.stringify({ input, ...options }))).ok),
    cancel: async (key) => (await post("cancel", key)).json(),
  };
}

const titlesOf = async (chat, options) =>
  (await chat.get("", options)).conversations.map(({ id, title }) => `${id}: ${title}`);

test("each owner has a list, in which a conversation from before manage appears once it is used", async (t) => {
  const { origin, chat, restart } = await start(t);
  const unmanaged = talkTo("ai-sdk", `${origin}/unmanaged`);
  await unmanaged.client({ id: "early" }).say("First of all");
  assert.equal((await unmanaged.call("DELETE", "?id=early")).status, 405);
  await chat.client({ id: "a/ü" }).say("Where is my order?");
  await chat.client({ id: "b" }).say("Refund");
  await chat.client({ id: "b", owner: "bob" }).say("Bob's");
  assert.deepEqual(await titlesOf(chat), ["b: Refund", "a/ü: Where is my order?"]);

  await chat.history("early");
  assert.equal((await chat.call("PATCH", "?id=b", { json: { title: "Money" } })).status, 204);
  assert.equal((await chat.call("PATCH", "?id=none", { json: { title: "None" } })).status, 404);
  const later = reach(await restart()).chat;
  await later.client({ id: "a/ü" }).say("And now?");
  assert.deepEqual(await titlesOf(later), ["a/ü: Where is my order?", "b: Money", "early: First of all"]);
  assert.deepEqual(await titlesOf(later, { owner: "bob" }), ["b: Bob's"]);
  const { cursor } = await later.get("?limit=2");
  assert.equal((await later.get(`?cursor=${cursor}`)).conversations[0].id, "early");
});

test("a deletion stops the run, drops the scheduled turn and the entry, and is not seeded again", async (t) => {
  const { chat, send, cancel, hanging, log } = await start(t);
  assert.deepEqual((await chat.reload("old")).lines(), ["user: From before"]);
  await send("Later", { key: "k", inMs: HOUR });
  const saying = chat.say("hang");
  await hanging;
  assert.deepEqual(await titlesOf(chat), ["chat: hang", "old: From before"]);

  for (const id of ["chat", "old"]) {
    assert.equal((await chat.call("DELETE", `?id=${id}`)).status, 204);
    assert.deepEqual(await chat.history(id), { messages: [], status: "idle" });
  }
  assert.match(await saying, /"abort"/);
  assert.deepEqual([await titlesOf(chat), await cancel("k")], [[], false]);
  assert.doesNotMatch(log(), /AgentError/);
});

test("scheduled turns run in the order of their times after a restart, unless cancelled or sent twice", async (t) => {
  const { chat, send, cancel, restart, requests, asked, log } = await start(t);
  await chat.say("a");
  await send("Never", { key: "never", inMs: 500 * YEAR });
  await send("Second", { key: "second", inMs: 2500 });
  await send("First", { key: "first", inMs: 2000 });
  await send("Twin", { key: "first" });
  await send("Cancelled", { key: "other", inMs: 2200 });
  assert.deepEqual([await cancel("other"), await cancel("other")], [true, false]);

  const later = reach(await restart());
  await eventually(() => asked().includes("Second"), "the alarm to start both turns");
  await later.send("Twin", { key: "first" });
  await later.send("Again", { key: "other" });
  await eventually(async () => (await later.chat.reload()).lines().length === 5, "the last reply");
  const replies = ["a", "First", "Second", "Again"].map((text) => `assistant: Re: ${text}`);
  assert.deepEqual((await later.chat.reload()).lines(), ["user: a", ...replies]);
  assert.ok(requests.every(({ body }) => body.messages[0].content === "For alice."));
  assert.equal(await later.cancel("never"), true);
  assert.doesNotMatch(log(), /setAlarm/);
});

test("a turn that could not be started can be cancelled, and its key used again", async (t) => {
  const { origin, send, cancel, asked, log } = await start(t);
  await fetch(`${origin}/outage`, { method: "POST", body: "on" });
  await send("Old", { key: "k" });
  await eventually(() => log().includes("The database is down"), "the first try");
  assert.equal(await cancel("k"), true);

  await fetch(`${origin}/outage`, { method: "POST", body: "off" });
  await send("New", { key: "k" });
  await eventually(() => asked().length > 0, "the turn");
  assert.deepEqual(asked(), ["New"]);
});

test("a turn waits for a pending approval, and runs after it", async (t) => {
  const { chat, send, asked } = await start(t);
  await chat.say("pay");
  await send("Remind");
  assert.equal((await chat.call("GET", "/chat/stream")).status, 204);
  assert.equal((await chat.history()).status, "paused");
  await (await chat.reload()).decide(true);
  await eventually(() => asked().length === 3, "the queued turn");
  assert.deepEqual(asked(), ["pay", "Paid.", "Remind"]);
});

test("a run that an eviction cut is continued before a queued turn, which a stop then lets run", async (t) => {
  const { chat, send, hanging, restart, requests, asked } = await start(t);
  await (await chat.ask("hang")).body.cancel();
  await hanging;
  await send("Next");
  const later = reach(await restart());
  await eventually(() => asked().length === 2, "the alarm to continue the run");
  assert.equal(requests[1].body.messages[0].content, "For alice.");
  await later.chat.call("POST", "/chat/stop");
  await eventually(() => asked().length === 3, "the queued turn");
  assert.deepEqual(asked(), ["hang", "hang", "Next"]);
});
