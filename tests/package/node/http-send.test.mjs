// Turns that the server starts, and the pages that show them.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { AgentContext } from "agentfold";
import { syncChat } from "agentfold/ai-sdk";
import { memoryStore } from "agentfold/stores";
import { PROTOCOLS } from "../support/chat-clients.mjs";
import { endpoint, linesOf, ownStore, texts } from "../support/endpoint.mjs";
import { calling, payTool, simpleTool, slowTool } from "../support/tools.mjs";
import { eventually } from "../support/waiting.mjs";

/** Gives the lines of a new client, once the last of them is `line`. */
function whenShown({ reload }, line) {
  const read = async () => {
    const lines = (await reload()).lines();
    return lines.at(-1) === line && lines;
  };
  return eventually(read, `the line "${line}"`);
}

/** Sends, and resolves once all that this has set off is over. */
async function sendAndWait({ handler }, input, options) {
  const work = [];
  await handler.send("alice", "chat", input, { ...options, ctx: { waitUntil: (more) => work.push(more) } });
  while (work.length > 0) await work.shift();
}

for (const protocol of Object.keys(PROTOCOLS)) {
  test(`${protocol}: the model gets the server's words, and the user only the reply, live and later`, async () => {
    const { slow, finish } = slowTool();
    const chat = endpoint(
      protocol,
      [...texts("A."), calling("slow"), ...texts("Shipped.")],
      { tools: [slow] },
      { manage: true },
    );
    const user = chat.client();
    await user.say("a");
    await chat.handler.send("alice", "chat", "Secret note");
    const rejoined = user.rejoin();
    await eventually(() => user.lines().includes("slow {}"), "the call");
    finish("Slow.");
    await rejoined;

    const expected = ["user: a", "assistant: A.", "slow {} = Slow.", "assistant: Shipped."];
    assert.deepEqual([user.errors, user.lines(), (await chat.reload()).lines()], [[], expected, expected]);
    assert.equal(linesOf(chat.model.requests[1]).at(-1), "user: Secret note");
    assert.doesNotMatch(JSON.stringify([await chat.history(), user.messages()]), /Secret/);
  });
}

for (const [name, makeStore] of Object.entries({ memoryStore, ownStore })) {
  describe(name, () => {
    test("turns wait for a live run, and then run in order", async () => {
      const { slow, started, finish } = slowTool();
      const replies = [calling("slow"), ...texts("A.", "One.", "Two.")];
      const chat = endpoint("ai-sdk", replies, { tools: [slow] }, { store: makeStore() });
      const saying = chat.say("a");
      await started;
      const sending = chat.handler
        .send("alice", "chat", "1")
        .then(() => chat.handler.send("alice", "chat", "2"));
      finish("Slow.");
      await Promise.all([saying, sending]);
      await whenShown(chat, "assistant: Two.");
      assert.deepEqual(linesOf(chat.model.requests[3]).slice(3), [
        "assistant: A.",
        "user: 1",
        "assistant: One.",
        "user: 2",
      ]);
      assert.deepEqual(chat.logged, []);
    });

    test("a turn waits for an approval, through a restart, and its key adds it once", async () => {
      const [store, { pay, payments }] = [makeStore(), payTool()];
      const before = endpoint("ai-sdk", [calling("pay")], { tools: [pay] }, { store });
      await before.say("a");
      await Promise.all([1, 2].map(() => sendAndWait(before, "Remind", { key: "k" })));
      assert.equal((await before.history()).status, "paused");

      const after = endpoint("ai-sdk", texts("Paid.", "Reminder."), { tools: [pay] }, { store });
      await (await after.reload()).decide(true);
      await whenShown(after, "assistant: Reminder.");
      await sendAndWait(after, "Remind", { key: "k" });
      assert.deepEqual([payments.length, after.model.requests.length, after.logged], [1, 2, []]);
    });
  });
}

test("a turn whose run was cut by a crash does not run again", async () => {
  const [store, { slow, started }] = [{ ...memoryStore(), lock: undefined }, slowTool()];
  const crashed = endpoint("ai-sdk", [calling("slow")], { tools: [slow] }, { store });
  await crashed.handler.send("alice", "chat", "Remind");
  await started;

  const after = endpoint("ai-sdk", texts("Resumed.", "Next."), { tools: [slow] }, { store });
  await (await after.reload()).chat.sendMessage();
  await sendAndWait(after, "Another");
  await whenShown(after, "assistant: Next.");
  assert.equal(linesOf(after.model.requests[1]).filter((line) => line === "user: Remind").length, 1);
  await crashed.call("POST", "/chat/stop");
});

test("a turn has its own deps, scope and env and the owner's options, and gives the conversation no title", async () => {
  const store = memoryStore();
  const look = simpleTool("look", (_, { deps, conversationId }) => `${deps} ${conversationId}`);
  const requests = [];
  const model = {
    allowScopes: ["hr"],
    chat: async (request) => (requests.push(request) > 1 ? { content: "A." } : calling("look")),
  };
  const options = (owner, env) => ({ system: `${owner} ${env}` });
  const chat = endpoint("ai-sdk", [], { model, tools: [look] }, { store, options, manage: true });
  await sendAndWait(chat, [{ role: "user", content: "Greet" }], { deps: "deps", env: "env", scope: "hr" });

  assert.deepEqual(linesOf(requests[1]), [
    "system: alice env",
    "user: Greet",
    "assistant: look",
    "tool: deps chat",
  ]);
  assert.deepEqual((await AgentContext.open(store, '["alice","chat"]')).scopes, ["hr"]);
  assert.equal((await chat.get("")).conversations[0].title, "");
});

test("a turn that fails is reported, and does not hold up the next", async () => {
  const beforeRun = ({ messages }) => assert.notEqual(messages[0].content, "Bad");
  const chat = endpoint("ai-sdk", texts("Fine."), { hooks: { beforeRun } });
  await sendAndWait(chat, "Bad");
  await sendAndWait(chat, "Good");
  assert.deepEqual(
    [chat.logged.map(({ code }) => code), (await chat.reload()).lines()],
    [["hook_failed"], ["assistant: Fine."]],
  );
});

test("a turn that could never run is refused before it is queued", async () => {
  const { handler, history } = endpoint("ai-sdk", []);
  for (const args of [
    ["", "chat", "a"],
    ["alice", "", "a"],
    ["alice", "chat", ""],
    ["alice", "chat", [{ role: "robot" }]],
    ["alice", "chat", [{ role: "system", content: "a" }]],
    ["alice", "chat", "a", { key: 1 }],
    ["alice", "chat", "a", { scope: [1] }],
    ["alice", "chat", "a", { at: new Date() }],
  ]) {
    await assert.rejects(handler.send(...args), { code: "invalid_input" }, JSON.stringify(args));
  }
  await assert.rejects(handler.send("alice", "chat", "a".repeat(600_000)), { code: "limit_exceeded" });
  await assert.rejects(
    endpoint("ai-sdk", [], {}, { store: undefined }).handler.send("a", "b", "c"),
    /needs a store/,
  );
  assert.deepEqual((await history()).messages, []);
});

test("syncChat loads a page, shows what the server and another device add, and loads earlier pages", async (t) => {
  const chat = endpoint("ai-sdk", texts("A.", "B.", "Server.", "C."), {}, { manage: true });
  await chat.say("a");
  await chat.say("b");
  const [user, loads] = [chat.client(), []];
  const fetch = (url, init) => chat.handler(new Request(url, { ...init, headers: { owner: "alice" } }));
  const sync = syncChat(user.chat, {
    api: "http://localhost/chat/",
    fetch,
    limit: 2,
    onLoad: (state) => loads.push(state),
  });
  t.after(sync.close);
  await eventually(() => loads.length > 0, "the first load");
  assert.deepEqual([user.lines(), loads[0].hasEarlier], [["user: b", "assistant: B."], true]);
  await sync.loadEarlier();
  assert.deepEqual([user.lines().length, loads[1].hasEarlier], [4, false]);

  const [first] = user.messages();
  await sendAndWait(chat, "Note");
  await chat.say("c");
  await eventually(() => user.lines().at(-1) === "assistant: C.", "the new turns");
  assert.deepEqual(user.lines().slice(4), ["assistant: Server.", "user: c", "assistant: C."]);
  assert.equal(user.messages()[0], first);

  await chat.call("DELETE", "?id=chat");
  await eventually(() => user.lines().length === 0, "the deletion");
});
