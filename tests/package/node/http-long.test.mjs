// A long conversation costs what the model sees, and loses nothing by that.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { Agent, AgentContext } from "agentfold";
import { memoryStore } from "agentfold/stores";
import { PROTOCOLS } from "../support/chat-clients.mjs";
import { endpoint, linesOf, ownStore, refusalOf } from "../support/endpoint.mjs";
import { watchReads } from "../support/store-internals.mjs";
import { payTool, simpleTool } from "../support/tools.mjs";

const LOG_ID = JSON.stringify(["alice", "chat"]);
const FOLD = { atTokens: 150, keepSteps: 1, unfoldTool: true, summarize: () => "Earlier." };

/** Calls the tool that a question starts with, always under one id, and then answers. */
function longChat(store, agent = {}, protocol = "ai-sdk") {
  const requests = [];
  async function chat(request) {
    requests.push(request);
    const { role, content } = request.messages.at(-1);
    if (role === "tool") return { content: "Done, and with enough words to make a fold due now and then." };
    const id = /unfold "(.*?)"/.exec(JSON.stringify(request.messages).replaceAll("\\", ""))?.[1];
    const name = content.split(" ")[0];
    return { toolCalls: [{ id: "call_1", name, args: name === "unfold" ? { id } : {} }] };
  }
  const { pay, payments } = payTool();
  const tools = [simpleTool("look", () => "Seen."), pay];
  return {
    ...endpoint(protocol, [], { model: { chat }, tools, fold: FOLD, ...agent }, { store }),
    requests,
    payments,
  };
}

async function grow({ say }, from, to) {
  for (let turn = from; turn < to; turn++) await say(`look ${turn}`);
}

/** Gives a function that tells how many records the store has handed out since it was last asked. */
function countReads(store) {
  let count = 0;
  watchReads(store, () => count++);
  return () => {
    const counted = count;
    count = 0;
    return counted;
  };
}

/** Another store with the same log, as the first release would have written it. */
async function withoutViews(store) {
  const copy = memoryStore();
  const records = (await store.load(LOG_ID)).map((text) =>
    JSON.stringify({ ...JSON.parse(text), view: undefined }),
  );
  await copy.append(LOG_ID, 0, records);
  return copy;
}

async function copied(store) {
  const copy = memoryStore();
  await copy.append(LOG_ID, 0, await store.load(LOG_ID));
  return copy;
}

test("a turn, a regenerate and a page read as many records after 200 turns as after 20", async () => {
  const store = memoryStore();
  const [chat, reads] = [longChat(store), countReads(store)];
  async function costAfter(from, to) {
    await grow(chat, from, to);
    reads();
    await grow(chat, to, to + 12);
    await chat.say(`look ${to + 11}`);
    await chat.get("?id=chat&limit=4");
    return reads();
  }
  const [short, long] = [await costAfter(0, 20), await costAfter(32, 200)];
  assert.ok(short > 0 && long < 1.2 * short, `${short} and ${long} records`);
});

test("a log of the first release is read whole once, and then from its end", async () => {
  const original = memoryStore();
  await grow(longChat(original), 0, 60);
  const store = await withoutViews(original);
  const [chat, reads] = [longChat(store), countReads(store)];
  const { length } = await store.load(LOG_ID);
  await chat.say("look first");
  assert.equal(reads(), length);
  await chat.say("look second");
  assert.ok(reads() < length / 10);
});

for (const [name, move] of Object.entries({
  "a built-in store": (store) => store,
  "a log of the first release": withoutViews,
  "a log that was copied": copied,
  "a user's own store": async (store) => {
    const own = ownStore();
    await own.append(LOG_ID, 0, await store.load(LOG_ID));
    return own;
  },
})) {
  describe(name, async () => {
    async function afterThirtyTurns() {
      const original = memoryStore();
      await grow(longChat(original), 0, 28);
      const store = await move(original);
      const chat = longChat(store);
      await grow(chat, 28, 30);
      return { ...chat, store };
    }

    test("the model sees what the whole log shows, and no call's id is used twice", async () => {
      const { store, say, requests, history } = await afterThirtyTurns();
      await say("look last");
      const { messages } = await AgentContext.open(store, LOG_ID);
      assert.match(messages[0].content, /^Summary/);
      assert.deepEqual(linesOf(requests.at(-1)), linesOf({ messages: messages.slice(0, -1) }));

      const ids = (await history()).messages.flatMap(({ parts }) =>
        parts.flatMap((part) => part.toolCallId ?? []),
      );
      assert.deepEqual([ids.length, new Set(ids).size], [31, 31]);
    });

    test("a question from behind a fold is edited, and one on the branch that was left is new", async () => {
      const { post, body, message, say, reload, requests } = await afterThirtyTurns();
      await (await post(body("chat", [message("id of look 1", "user", "look again")]))).text();
      assert.deepEqual(
        linesOf(requests.at(-2)).filter((line) => line.startsWith("user")),
        ["user: look 0", "user: look again"],
      );
      await grow({ say }, 30, 40);
      await say("look 5");
      const questions = (await reload()).lines().filter((line) => line.startsWith("user"));
      assert.deepEqual(
        [questions.length, questions[1], questions.at(-1)],
        [13, "user: look again", "user: look 5"],
      );
    });

    test("the unfold tool reads back to the first turn", async () => {
      const { say, requests } = await afterThirtyTurns();
      await say("unfold");
      assert.match(requests.at(-1).messages.at(-1).content, /^User: look 0\n.*User: look 20\n/s);
    });
  });
}

test("a pending id that another branch has used is not offered again, however far back its call is", async () => {
  const store = memoryStore();
  const chat = longChat(store);
  await grow(chat, 0, 10);
  await chat.say("pay");
  const staleTab = await chat.reload();
  const paused = (await AgentContext.open(store, LOG_ID)).snapshot().id;
  await (await chat.reload()).decide(true);
  await grow(chat, 10, 60);
  const context = await AgentContext.open(store, LOG_ID);
  context.restore(paused);
  await context.save();

  await staleTab.decide(true);
  assert.match(staleTab.errors[0], /no longer waiting/);
  assert.equal(chat.payments.length, 1);
  await (await chat.reload()).decide(true);
  assert.equal(chat.payments.length, 2);
});

test("a hook that is given the context has the whole tree, unless its agent opts out", async () => {
  const store = memoryStore();
  await grow(longChat(store), 0, 20);
  const counts = [];
  const hooks = { afterRun: ({ context }) => counts.push(context.nodes().length) };
  await longChat(store, { hooks }).say("look a");
  const child = new Agent({ model: { chat: async () => ({ content: "A." }) }, hooks });
  await longChat(store, { tools: [child.asTool({ name: "look", description: "Looks" })] }).say("look b");
  assert.ok(counts.length === 1 && counts[0] > 60);

  const reads = countReads(store);
  const seen = [];
  const beforeStep = ({ context }) => void seen.push(context.messages.at(-1).content);
  await longChat(store, { hooks: { beforeStep }, fullHistory: false }).say("look c");
  assert.deepEqual(seen, ["look c", "Seen."]);
  assert.ok(reads() < 60);

  const greedy = longChat(store, { hooks, fullHistory: false });
  await greedy.say("look d");
  assert.match(greedy.logged[0].message, /remove fullHistory: false/);
});

for (const protocol of Object.keys(PROTOCOLS)) {
  test(`${protocol}: pages of any size add up to the conversation, also while it grows`, async () => {
    const chat = longChat(memoryStore(), {}, protocol);
    await grow(chat, 0, 8);
    await chat.say("pay");
    await chat.handler.send("alice", "chat", "look around");
    await grow(chat, 8, 10);
    for (const limit of [1, 2, 3, 7, 1000]) {
      await chat.say(`pay ${limit}`).catch(() => {});
      const whole = await chat.history();
      const pages = [await chat.get(`?id=chat&limit=${limit}`)];
      assert.equal(pages[0].status, whole.status);
      await chat.say(`look after ${limit}`);
      while (pages[0].before)
        pages.unshift(await chat.get(`?id=chat&limit=${limit}&before=${pages[0].before}`));
      assert.deepEqual(
        pages.flatMap(({ messages }) => messages),
        whole.messages,
      );
      assert.ok(pages.slice(1).every(({ messages }) => messages.length === limit));
    }
  });
}

test("a cursor that the endpoint did not give is refused", async () => {
  const chat = longChat(memoryStore());
  await grow(chat, 0, 2);
  for (const before of ["id of look 1", "1-abc.0", "999-abc.0"]) {
    const { status, code } = await refusalOf(await chat.call("GET", `?id=chat&before=${before}`));
    assert.deepEqual([status, code], [400, "invalid_input"]);
  }
});

test("a log that has views opens, and its old questions are still known", async () => {
  const store = memoryStore();
  const { records, lines } = JSON.parse(
    readFileSync(new URL("fixtures/format-1-views.json", import.meta.url)),
  );
  await store.append(LOG_ID, 0, records);
  const chat = longChat(store);
  assert.deepEqual((await chat.reload()).lines(), lines);
  await chat.say("look 1");
  assert.deepEqual((await chat.reload()).lines().slice(0, 4), lines.slice(0, 4));
  assert.equal((await chat.history()).messages.length, 4);
});

test("a page of a seeded conversation reads only its end, and the pages add up", async () => {
  const store = memoryStore();
  const roles = ["user", "assistant"];
  const seed = () =>
    Array.from({ length: 400 }, (_, index) => ({ role: roles[index % 2], content: `${index}` }));
  const chat = endpoint("ai-sdk", [{ text: "A." }], {}, { store, seed });
  await chat.say("a");
  const reads = countReads(store);
  const pages = [await chat.get("?id=chat&limit=7")];
  assert.ok(reads() < 20);
  while (pages[0].before) pages.unshift(await chat.get(`?id=chat&limit=7&before=${pages[0].before}`));
  assert.deepEqual(
    pages.flatMap(({ messages }) => messages),
    (await chat.history()).messages,
  );
});
