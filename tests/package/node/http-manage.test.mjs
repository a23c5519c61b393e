// What an endpoint does for each owner: their list, their options, and the past of their conversations.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { AgentContext } from "agentfold";
import { conversations, memoryStore } from "agentfold/stores";
import { endpoint, linesOf, ownStore, refusalOf, texts } from "../support/endpoint.mjs";
import { calling, payTool, simpleTool, slowTool } from "../support/tools.mjs";
import { aborted } from "../support/waiting.mjs";

const LOG_ID = JSON.stringify(["alice", "chat"]);
const PAST = [
  { role: "user", content: "Old question" },
  { role: "assistant", content: "Old answer" },
];

const titlesIn = ({ conversations }) => conversations.map(({ id, title }) => `${id}: ${title}`);

test("without manage, nothing is listed, renamed or deleted", async () => {
  const { say, call, history } = endpoint("ai-sdk", texts("A."));
  await say("a");
  const responses = [
    call("GET", ""),
    call("PATCH", "?id=chat", { json: { title: "b" } }),
    call("DELETE", "?id=chat"),
  ];
  const statuses = (await Promise.all(responses)).map(({ status }) => status);
  assert.deepEqual(statuses, [400, 405, 405]);
  assert.equal((await history()).messages.length, 2);
});

for (const [name, makeStore] of Object.entries({ memoryStore, ownStore })) {
  describe(name, () => {
    test("an owner lists and renames their own conversations", async () => {
      const store = makeStore();
      const { client, call, get } = endpoint(
        "ai-sdk",
        texts("A.", "B.", "C.", "D."),
        {},
        { store, manage: true },
      );
      await client({ id: "first" }).say("Where is my order?");
      await client({ id: "second & ü" }).say("Refund");
      await client({ owner: "bob" }).say("Secret");

      const rename = (id, title, owner) => call("PATCH", `?id=${id}`, { json: { title }, owner });
      assert.equal((await rename("first", "Order")).status, 204);
      assert.equal((await rename("first", "Stolen", "bob")).status, 404);
      assert.match((await refusalOf(await rename("first", " "))).message, /title/);
      const top = await get("?limit=1");
      const rest = await get(`?limit=1&cursor=${top.cursor}`);
      assert.deepEqual(
        [titlesIn(top), titlesIn(rest), rest.cursor],
        [["second & ü: Refund"], ["first: Order"], undefined],
      );
      for (const query of ["limit=0", "limit=a", "cursor=a"])
        assert.equal((await call("GET", `?${query}`)).status, 400);

      const user = client({ id: "first" });
      await user.say("And now?");
      assert.deepEqual([user.errors, titlesIn(await get(""))[0]], [[], "first: Order"]);
    });

    test("a rename by the server's own code leaves a live run unharmed", async () => {
      const [store, { slow, started, finish }] = [makeStore(), slowTool()];
      const chat = endpoint(
        "ai-sdk",
        [calling("slow"), ...texts("A.")],
        { tools: [slow] },
        { store, manage: true },
      );
      const saying = chat.say("a");
      await started;
      const renaming = conversations(store, "alice").rename("chat", "Title");
      await setImmediate();
      finish("Slow.");
      await Promise.all([saying, renaming]);
      assert.deepEqual([titlesIn(await chat.get("")), chat.logged], [["chat: Title"], []]);
    });

    test("a deletion stops the run, drops what is queued, leaves no text, and is not seeded again", async () => {
      const [store, { slow, started }] = [makeStore(), slowTool()];
      const options = { store, manage: true, seed: () => PAST };
      const chat = endpoint("ai-sdk", [calling("slow"), ...texts("New.")], { tools: [slow] }, options);
      const saying = chat.say("Secret");
      const signal = await started;
      const sending = chat.handler.send("alice", "chat", "Follow up");
      // With a store of one's own, it waits for the run.
      await (name === "memoryStore" ? sending : setImmediate());

      assert.equal((await chat.call("DELETE", "?id=chat")).status, 204);
      await Promise.all([saying, sending, aborted(signal)]);
      assert.deepEqual([await chat.get(""), (await chat.history()).messages], [{ conversations: [] }, []]);
      assert.doesNotMatch(String(await store.load(LOG_ID)), /Secret|Old|Follow/);

      await chat.say("Anew");
      assert.deepEqual(chat.model.requests.slice(1).map(linesOf), [["user: Anew"]]);
    });

    test("a seed is stored once, though requests meet, and is shown and sent", async () => {
      const asked = [];
      async function seed(owner, id, env) {
        asked.push([owner, id, env]);
        return id === "chat" ? PAST : undefined;
      }
      const { history, reload, model } = endpoint(
        "ai-sdk",
        texts("A.", "B."),
        {},
        { store: makeStore(), seed },
      );
      const shown = await Promise.all([history(), history()]);
      assert.deepEqual(shown[0], shown[1]);
      assert.deepEqual(asked[0], ["alice", "chat", undefined]);

      asked.length = 0;
      const user = await reload();
      await user.say("a");
      await user.edit(0, "Edited");
      assert.deepEqual(model.requests.map(linesOf), [
        ["user: Old question", "assistant: Old answer", "user: a"],
        ["user: Edited"],
      ]);
      assert.deepEqual(asked, []);
      assert.deepEqual((await history("other")).messages, []);
    });
  });
}

test("an endpoint whose own path ends in /stream has a list too", async () => {
  const { say, get } = endpoint("ai-sdk", texts("A."), {}, { manage: true });
  await say("a");
  assert.deepEqual(titlesIn(await get("/stream?limit=20")), ["chat: a"]);
});

test("a message that is regenerated or edited keeps its scopes, which the client is not shown", async () => {
  const seed = () => PAST.map((message) => ({ ...message, scopes: ["hr"] }));
  const { reload, history, model, logged } = endpoint("ai-sdk", texts("A.", "B."), {}, { seed });
  assert.doesNotMatch(JSON.stringify(await history()), /"hr"/);
  await (await reload("one")).regenerate();
  await (await reload("two")).edit(0, "Old question?");
  assert.deepEqual(
    [model.requests, logged.map(({ code }) => code)],
    [[], ["scope_violation", "scope_violation"]],
  );
});

test("a seed that is no list of messages is the server's fault, and stores nothing", async () => {
  const store = memoryStore();
  const { ask, logged } = endpoint("ai-sdk", [], {}, { store, seed: () => [PAST[0], { role: "robot" }] });
  const { status, code } = await refusalOf(await ask("a"));
  assert.deepEqual([status, code, await store.list()], [500, "invalid_config", []]);
  assert.match(logged[0].message, /^seed must give messages/);
});

for (const [name, store] of [
  ["a store", memoryStore()],
  ["no store", undefined],
]) {
  test(`with ${name}, each owner's run has that owner's options`, async () => {
    const options = (owner) => ({
      system: `For ${owner}.`,
      tools: owner === "admin" ? [simpleTool("ban", () => "")] : [],
    });
    const { say, model } = endpoint("ai-sdk", texts("A.", "B."), { system: "General." }, { store, options });
    await say("a");
    await say("a", { owner: "admin" });
    const seen = model.requests.map(({ messages, tools = [] }) => [messages[0].content, tools.length]);
    assert.deepEqual(seen, [
      ["For alice.", 0],
      ["For admin.", 1],
    ]);
  });
}

test("the scope of the options is added to the caller's", async () => {
  const store = memoryStore();
  const model = { allowScopes: ["hr", "eu"], chat: async () => ({ content: "A." }) };
  const options = {
    store,
    authorize: () => ({ owner: "alice", scope: "hr" }),
    options: () => ({ scope: "eu" }),
  };
  await endpoint("ai-sdk", [], { model }, options).say("a");
  assert.deepEqual((await AgentContext.open(store, LOG_ID)).scopes.sort(), ["eu", "hr"]);
});

test("a budget that has run out during a pause binds the run that an approval continues", async () => {
  const { pay, payments } = payTool();
  let tokens = 1000;
  const options = () => ({ budget: { tokens } });
  const { client, model } = endpoint(
    "ai-sdk",
    [calling("pay"), ...texts("Done.")],
    { tools: [pay] },
    { options },
  );
  const user = client();
  await user.say("a");
  tokens = 0;
  await user.decide(true);
  assert.deepEqual([payments.length, model.requests.length], [1, 1]);
  assert.equal(user.messages().at(-1).metadata.ending.status, "budget_exceeded");
});

test("options that are no settings fail the request, and name the cause", async () => {
  for (const [given, cause] of [
    ["Be brief.", /must give an object/],
    [{ deps: {} }, /cannot give deps/],
    [{ budgte: 1 }, /budgte/],
  ]) {
    const { ask, logged } = endpoint("ai-sdk", [], {}, { options: () => given });
    assert.equal((await ask("a")).status, 500);
    assert.match(logged[0].message, cause);
  }
});

test("a budget from authorize is reported once, and the requests are still served", async () => {
  const authorize = () => ({ owner: "alice", budget: { tokens: 0 } });
  const { say, logged } = endpoint("ai-sdk", texts("A.", "B."), {}, { authorize });
  await say("a");
  assert.match(await say("b"), /B\./);
  assert.deepEqual(
    logged.map(({ code }) => code),
    ["invalid_config"],
  );
  assert.match(logged[0].message, /budget.*options/);
});
