// What does not depend on the store, and what differs for a user's own. support/store-checks.mjs has the rest.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, AgentContext, tool, userMessage } from "agentfold";
import { conversations, memoryStore } from "agentfold/stores";
import { testModel } from "agentfold/testing";
import { approveAll } from "../support/payments.mjs";
import { CONVERSATION_CHECKS, record, runStart, said, startLiveRun } from "../support/store-checks.mjs";
import { lockOf, readNote, updateNote } from "../support/store-internals.mjs";

/** A store that the library cannot tell from a user's. */
function ownStore({ hasLock }) {
  const { load, lock, ...others } = memoryStore();
  return { ...others, load: (id) => load(id), ...(hasLock && { lock }) };
}

for (const hasLock of [true, false]) {
  for (const [behaviour, check] of Object.entries(CONVERSATION_CHECKS)) {
    test(`a user's store ${hasLock ? "with" : "without"} a lock ${behaviour}`, async () => {
      const store = ownStore({ hasLock });
      await check(() => store);
    });
  }
}

test("a user's store is given no id beyond its conversations', and nothing for an unchanged note", async () => {
  const store = ownStore({ hasLock: true });
  await updateNote(store, "unchanged", "queue", (text) => text);
  await updateNote(store, "a", "queue", () => "x");
  await conversations(store, "ann").delete("b");
  assert.deepEqual(await store.list(), ["a", '["ann","b"]']);
});

test("a note in a user's store waits for a live run", async () => {
  const store = ownStore({ hasLock: true });
  const finish = await startLiveRun(store, "a", "Hi");
  const writing = updateNote(store, "a", "queue", () => "x");
  await new Promise(setImmediate);
  assert.equal(await finish(), "completed");
  assert.equal(await writing, "x");
});

test("a note in a store without a lock waits for the lock of this process", async () => {
  const store = ownStore({ hasLock: false });
  const release = await lockOf(store)("a");
  const writing = updateNote(store, "a", "queue", () => "x");
  await new Promise(setImmediate);
  assert.equal(await readNote(store, "a", "queue"), undefined);
  release();
  assert.equal(await writing, "x");
});

test("notes in a log leave its head and its pending approval as they were", async () => {
  const store = ownStore({ hasLock: true });
  const pay = tool({
    name: "pay",
    description: "Pays",
    parameters: {},
    needsApproval: true,
    execute: () => "Paid",
  });
  const agent = new Agent({
    model: testModel([{ toolCalls: [{ name: "pay", args: {} }] }, "Done"]),
    tools: [pay],
  });
  await agent.run("Pay", { context: await AgentContext.open(store, "a") }).result;
  const before = await AgentContext.open(store, "a");
  for (const text of ["x", "y"]) await updateNote(store, "a", "queue", () => text);

  const after = await AgentContext.open(store, "a");
  assert.deepEqual([after.toJSON().head, after.pending], [before.toJSON().head, before.pending]);
  await approveAll(agent, after);
  assert.deepEqual(
    after.messages.slice(-2).map(({ role }) => role),
    ["tool", "assistant"],
  );
});

test("a run can follow a note whose random tag is small", async (t) => {
  const store = ownStore({ hasLock: true });
  const random = t.mock.method(crypto, "getRandomValues", (bytes) => bytes.fill(1));
  await updateNote(store, "a", "queue", () => "x");
  random.mock.restore();
  const context = await AgentContext.open(store, "a");
  context.add(userMessage("Hi"));
  await context.save();
  assert.equal((await store.load("a")).length, 2);
});

test("a tombstone in a user's store is never as long as the log that a live run knows", async () => {
  const store = ownStore({ hasLock: true });
  await store.append("a", 0, [said(0, 1, "Secret")]);
  await conversations(store).delete("a");
  assert.equal(await store.append("a", 1, [said(1, 1, "Secret")]), false);
});

test("a second delete in a user's store does not let a live run write either", async () => {
  const store = ownStore({ hasLock: true });
  const finish = await startLiveRun(store, "a", "Secret");
  for (let times = 0; times < 2; times++) await conversations(store).delete("a");
  assert.equal(await finish(), "context_busy");
});

const text = (words) => ({ type: "text", text: words });
const pdf = { type: "file", mediaType: "application/pdf", data: "AAAA" };
const blocked = { block: { input: [{ role: "user", content: "Rude" }], text: "No" } };
const FAMILY = "👨‍👩‍👧‍👦";

for (const [source, records, title] of [
  ["long words", [said(0, 1, "seventy ".repeat(20))], "seventy ".repeat(7).trim()],
  ["text without spaces", [said(0, 1, "世".repeat(90))], "世".repeat(60)],
  ["joined emoji", [said(0, 1, FAMILY.repeat(9))], FAMILY.repeat(5)],
  ["one endless character", [said(0, 1, `e${"\u0301".repeat(5000)}`)], `e${"\u0301".repeat(59)}`],
  ["text beside a file", [said(0, 1, [pdf, text("Read"), text("this")])], "Read this"],
  ["a named file", [said(0, 1, [{ ...pdf, name: "lease.pdf" }])], "lease.pdf"],
  ["an image", [said(0, 1, [{ ...pdf, type: "image" }, text(" ")])], "Image"],
  ["a blank message, and then words", [said(0, 1, " \0"), said(1, 1, "Words")], "Words"],
  ["a greeting, and then the user", [said(0, 1, "user", "assistant"), said(1, 1, "Words")], "Words"],
  ["blocked input", [runStart(0, 1, blocked)], "Rude"],
  ["the server's blocked input", [runStart(0, 1, { ...blocked, fromServer: true })], ""],
  [
    "a seed, and then the server's turn",
    [said(0, 1, "Seeded"), said(1, 1, "Remind"), runStart(2, 1, { inputStart: 1, fromServer: true })],
    "Seeded",
  ],
  ["a sub-agent's task", [record(0, 1, { kind: "message", lane: "c", message: userMessage("Task") })], ""],
]) {
  test(`the title for ${source}`, async () => {
    const store = memoryStore();
    await store.append("a", 0, records);
    assert.equal((await conversations(store).list()).conversations[0].title, title);
  });
}

test("a page has 50 conversations by default, and never more than 200", async () => {
  const store = memoryStore();
  for (let date = 0; date < 201; date++) await store.append(String(date), 0, [said(0, date, "Hi")]);
  assert.equal((await conversations(store).list()).conversations.length, 50);
  const { conversations: first, cursor } = await conversations(store).list({ limit: 1000 });
  assert.equal(first.length, 200);
  assert.equal(encodeURIComponent(cursor), cursor);
  assert.deepEqual(await conversations(store).list({ cursor }), {
    conversations: [{ id: "0", title: "Hi", updatedAt: 0 }],
  });
});

test("bad input is refused", async () => {
  const { list, rename, delete: remove } = conversations(memoryStore());
  const refused = (name) => ({ code: "invalid_input", message: new RegExp(name) });
  for (const limit of [0, -1, 1.5, Number.NaN, "5", null])
    await assert.rejects(list({ limit }), refused("limit"));
  for (const cursor of ["", "!", btoa("[1]"), btoa("{}"), 5])
    await assert.rejects(list({ cursor }), refused("cursor"));
  for (const title of [" ", "x".repeat(201), 5]) await assert.rejects(rename("a", title), refused("title"));
  for (const id of [5, '["ann","a"]', "agentfold:x"]) await assert.rejects(remove(id), refused("id"));
  for (const owner of ["", null]) assert.throws(() => conversations(memoryStore(), owner), refused("owner"));
  assert.throws(() => conversations({}), { code: "invalid_config" });
});
