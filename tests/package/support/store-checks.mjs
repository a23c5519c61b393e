// What a store must do beyond `CONFORMANCE`, in the same form. This runs in Node, in a page and in a Worker.

import { Agent, AgentContext } from "agentfold";
import { Memory } from "agentfold/memory";
import { conversations } from "agentfold/stores";
import { AWKWARD_STRINGS, CONFORMANCE, numbered, same } from "./store-conformance.mjs";
import { extrasOf, readNote, updateNote, wasDeleted } from "./store-internals.mjs";

export function record(position, date, fields) {
  const parent = position === 0 ? "root" : `${position - 1}-a`;
  return JSON.stringify({ version: 1, id: `${position}-a`, parent, date, ...fields });
}

export function said(position, date, content, role = "user") {
  return record(position, date, { kind: "message", message: { role, content } });
}

export function runStart(position, date, fields) {
  return record(position, date, { kind: "run_start", maxSteps: 10, budget: {}, inputStart: 0, ...fields });
}

const codeOf = (promise) => promise.then(String, (error) => error.code);
const ownedId = (owner, id) => JSON.stringify([owner, id]);
const listed = async (store, owner) => (await conversations(store, owner).list()).conversations;

async function say(store, id, input, chat = async () => ({ content: "Yes" })) {
  const context = await AgentContext.open(store, id);
  return new Agent({ model: { chat } }).run(input, { context }).result;
}

/** Starts a run whose model waits, and gives a function that lets it answer and gives how the run ended. */
export async function startLiveRun(store, id, input) {
  let result;
  const answer = await new Promise((onAsked) => {
    result = say(store, id, input, () => new Promise(onAsked));
  });
  return () => {
    answer({ content: "The secret answer" });
    return codeOf(result.then(({ status }) => status));
  };
}

/** These hold for a user's own store too. */
export const CONVERSATION_CHECKS = {
  async "lists what a run wrote, under the first words of the first message"(open) {
    const before = Date.now();
    await say(open(), "a", "Where is\n my parcel?");
    await say(open(), "a", "And the second one?");
    const [{ id, title, updatedAt }, ...others] = await listed(open());
    same([id, title, others], ["a", "Where is my parcel?", []]);
    same(updatedAt >= before && updatedAt <= Date.now(), true);
  },

  async "lists each owner's conversations apart, newest first, and no other logs"(open) {
    const store = open();
    const ids = [
      ownedId("ann", "a"),
      ownedId("ann", "b"),
      ownedId("anna", "a"),
      "plain",
      '["ann", "spaced"]',
    ];
    for (const [date, id] of [...ids, "agentfold:memory"].entries())
      await store.append(id, 0, [said(0, date, "Hi")]);
    await store.append("no conversation", 0, ["{", "null"]);
    await store.append(ids[0], 1, [said(1, 9, "Later")]);
    same(await listed(open(), "ann"), [
      { id: "a", title: "Hi", updatedAt: 9 },
      { id: "b", title: "Hi", updatedAt: 1 },
    ]);
    same(await listed(open(), "anna"), [{ id: "a", title: "Hi", updatedAt: 2 }]);
    same(await listed(open(), "an"), []);
    same(
      (await listed(open())).map(({ id }) => id),
      [ids[4], "plain"],
    );
  },

  async "pages through ties, with any string as an owner, an id and a title"(open) {
    const owner = "o'\0\ud800".repeat(3000);
    for (const [index, id] of AWKWARD_STRINGS.entries()) {
      await open().append(ownedId(owner, id), 0, [said(0, index % 2, "Hi")]);
      await conversations(open(), owner).rename(id, `<${id.slice(0, 50)}>`);
    }
    const seen = [];
    let cursor;
    do {
      const page = await conversations(open(), owner).list({ limit: 5, cursor });
      same(page.conversations.length, 5);
      seen.push(...page.conversations);
      cursor = page.cursor;
    } while (cursor);
    same(seen, await listed(open(), owner));
    same(seen.map(({ id }) => id).sort(), [...AWKWARD_STRINGS].sort());
    for (const { id, title } of seen) same(title, `<${id.slice(0, 50)}>`);
  },

  async "takes no title from a turn that the server started"(open) {
    await open().append("a", 0, [said(0, 1, "Remind them"), runStart(1, 1, { fromServer: true })]);
    same(await listed(open()), [{ id: "a", title: "", updatedAt: 1 }]);
    await open().append("a", 2, [said(2, 2, "Thanks"), runStart(3, 2, { inputStart: 2 })]);
    same(await listed(open()), [{ id: "a", title: "Thanks", updatedAt: 2 }]);
  },

  async "renames without reordering, and keeps the title as the conversation goes on"(open) {
    await open().append("a", 0, [said(0, 1, "Old")]);
    await open().append("b", 0, [said(0, 2, "Newer")]);
    same(await conversations(open()).rename("a", " Chosen "), true);
    same((await listed(open()))[1], { id: "a", title: "Chosen", updatedAt: 1 });
    await say(open(), "a", "More");
    same(
      (await listed(open())).map(({ title }) => title),
      ["Chosen", "Newer"],
    );
  },

  async "creates nothing by renaming an unknown conversation"(open) {
    same(await conversations(open()).rename("a", "Chosen"), false);
    same(await open().list(), []);
    await say(open(), "a", "Own words");
    same((await listed(open()))[0].title, "Own words");
  },

  async "leaves a tombstone that is not listed, and outlasts the id's next use"(open) {
    const id = ownedId("ann", "a");
    await say(open(), id, "Secret");
    await conversations(open(), "ann").rename("a", "Secret title");
    same(await wasDeleted(open(), id), false);
    await conversations(open(), "ann").delete("a");
    await conversations(open()).delete("never had");
    same([await listed(open(), "ann"), await listed(open())], [[], []]);
    same(await conversations(open(), "ann").rename("a", "Again"), false);
    same((await AgentContext.open(open(), id)).messages, []);

    await say(open(), id, "Fresh");
    same((await listed(open(), "ann"))[0].title, "Fresh");
    same([await wasDeleted(open(), id), await wasDeleted(open(), "never had")], [true, true]);
  },

  async "lets no live run bring back a deleted conversation"(open) {
    const finish = await startLiveRun(open(), "a", "A secret");
    await conversations(open()).delete("a");
    same(await finish(), "context_busy");
    same((await open().load("a")).join().includes("secret"), false);
    same(await listed(open()), []);
  },

  async "keeps notes apart by id and name, before there is a conversation"(open) {
    const texts = ["", "a\0\ud800", "世".repeat(800_000)];
    for (const [name, text] of texts.entries())
      same(await updateNote(open(), "a", `${name}\0`, () => text), text);
    for (const [name, text] of texts.entries()) same(await readNote(open(), "a", `${name}\0`), text);
    same(await readNote(open(), "ab", "0\0"), undefined);
    same(await updateNote(open(), "a", "1\0", () => undefined), undefined);
    same(await readNote(open(), "a", "1\0"), undefined);
    same(await listed(open()), []);
    same((await say(open(), "a", "Hi")).status, "completed");
    await open().delete("a");
    same(await readNote(open(), "a", "0\0"), undefined);
  },

  async "loses none of several changes to a note at once"(open) {
    await Promise.all(numbered(8).map((digit) => updateNote(open(), "a", "n", (text = "") => text + digit)));
    same([...(await readNote(open(), "a", "n"))].sort(), numbered(8));
  },
};

const EXTRA_CHECKS = {
  async "holds a memory, and lists none of its logs"(open) {
    await say(open(), "a", "Hello");
    await (await Memory.open(open(), "a")).add([{ id: "a", text: "fox" }]);
    same((await (await Memory.open(open(), "a")).get("a")).text, "fox");
    same([await open().list(), (await listed(open())).length], [["a"], 1]);
  },

  async "reads an open log backwards and by jumps, as it was when opened"(open) {
    const sizes = [1, 1, 400_000, 1, 40_000, 3000];
    const records = numbered(400).map((text) => text.padEnd(text < 30 ? sizes[text % 6] : 300, '"\\\0🌍'));
    const ends = [1, 2, 3, 9, 10, 30, 31, 34, 300, 301, 304, 305, 400];
    for (const [index, end] of ends.entries()) {
      const start = ends[index - 1] ?? 0;
      await open().append("a", start, records.slice(start, end));
    }
    const log = await extrasOf(open()).openLog("a");
    await open().append("a", 400, ["later"]);
    same(log.length, 400);
    for (let position = 399; position >= 0; position--) {
      same(await log.at(position), records[position]);
      const jump = (position * 37) % 400;
      if (position % 9 === 0) same(await log.at(jump), records[jump]);
    }
    for (const position of [-1, 400, 0.5]) same(await codeOf(log.at(position)), "store");
    same((await extrasOf(open()).openLog("unknown")).length, 0);
  },

  async "refuses to read on in a log that was deleted, even if it has started again"(open) {
    await open().append("a", 0, ["old"]);
    const log = await extrasOf(open()).openLog("a");
    await open().delete("a");
    same(await codeOf(log.at(0)), "store");
    await open().append("a", 0, ["new"]);
    same(await codeOf(log.at(0)), "store");
  },

  async "keeps a set of keys for each id, until it is deleted"(open) {
    const { hasKey, addKeys } = extrasOf(open());
    same(await hasKey("a", "x"), false);
    await addKeys("a", [...numbered(10_000), ...AWKWARD_STRINGS.slice(0, -1), "7"]);
    await addKeys("ab", ["kept"]);
    await addKeys("ab", []);
    for (const key of ["7", "9999", ...AWKWARD_STRINGS.slice(0, -1)]) same(await hasKey("a", key), true);
    for (const key of ["10000", "kept", AWKWARD_STRINGS.at(-1)]) same(await hasKey("a", key), false);
    same(await open().list(), []);
    await open().delete("a");
    same([await hasKey("a", "7"), await extrasOf(open()).hasKey("ab", "kept")], [false, true]);
  },

  async "writes a note and a title during a live run, without disturbing it"(open) {
    const finish = await startLiveRun(open(), "a", "Hi");
    await updateNote(open(), "a", "stop", () => "now");
    same(await conversations(open()).rename("a", "Chosen"), true);
    same(await finish(), "completed");
    same([await readNote(open(), "a", "stop"), (await listed(open()))[0].title], ["now", "Chosen"]);
  },

  async "gives no id for a note or a tombstone"(open) {
    await updateNote(open(), "a", "queue", () => "x");
    await conversations(open()).delete("b");
    same(await open().list(), []);
  },

  async "deletes the first write of a run that had the lock before the delete"(open) {
    const release = await open().lock("a");
    const deleting = conversations(open()).delete("a");
    while (!(await wasDeleted(open(), "a"))) await new Promise((resolve) => setTimeout(resolve, 1));
    same(await open().append("a", 0, [said(0, 1, "Secret")]), true);
    await deleting;
    await release();
    same(await open().load("a"), []);
  },
};

export const BUILT_IN_CHECKS = { ...CONFORMANCE, ...CONVERSATION_CHECKS, ...EXTRA_CHECKS };

/** Logs for a store to hold as the first release left them, with no index. */
export const UNINDEXED_LOGS = {
  [ownedId("ann", "idle")]: [said(0, 1, "Left alone"), runStart(1, 1), said(2, 2, "Yes", "assistant")],
  [ownedId("ann", "continued")]: [said(0, 3, "First words"), runStart(1, 3)],
  [ownedId("ann", "renamed")]: [said(0, 4, "Not chosen")],
  [ownedId("bob", "continued")]: [said(0, 5, "Bob's words"), runStart(1, 5)],
  "no conversation": ["x"],
};

/** `open` gives a store that holds `UNINDEXED_LOGS`. */
export async function checkBackfill(open) {
  await open().append(ownedId("ann", "continued"), 2, [said(2, 6, "Later words")]);
  same(await conversations(open(), "ann").rename("renamed", "Chosen"), true);
  for (const list of await Promise.all(numbered(3).map(() => listed(open(), "ann")))) {
    same(list, [
      { id: "continued", title: "First words", updatedAt: 6 },
      { id: "renamed", title: "Chosen", updatedAt: 4 },
      { id: "idle", title: "Left alone", updatedAt: 2 },
    ]);
  }
  await open().append(ownedId("bob", "continued"), 2, [said(2, 7, "Yes", "assistant")]);
  same(await listed(open(), "bob"), [{ id: "continued", title: "Bob's words", updatedAt: 7 }]);
  same(await listed(open()), []);
}

/** Stores `size` records and a quarter as many keys under `id`, and a conversation for each of `owners`. */
export async function fillForCost(store, id, size, owners) {
  const records = numbered(size).map((_, position) => said(position, 1, "Hi".padEnd(200)));
  await store.append(id, 0, records);
  await extrasOf(store).addKeys(id, numbered(size / 4));
  for (const owner of numbered(owners)) await store.append(ownedId(owner, id), 0, [said(0, 1, "Hi")]);
}

/** What a request does to a log of the owner "ann". Its cost must not depend on how much is stored. */
export async function readAsRequest(store, id) {
  await conversations(store, "ann").list({ limit: 1 });
  await extrasOf(store).hasKey(id, "7");
  const log = await extrasOf(store).openLog(id);
  for (let back = 1; back <= 100; back++) await log.at(log.length - back);
  for (const position of [3, 50]) await log.at(position);
}

/** Stores the word "Secret" in every way that there is, and gives a function that deletes it. */
export async function storeSecrets(store) {
  await store.append(ownedId("ann", "a"), 0, [said(0, 1, "Secret ".repeat(9000)), runStart(1, 1)]);
  await store.append(ownedId("ann", "a"), 2, [said(2, 2, "Secret")]);
  await conversations(store, "ann").rename("a", "Secret title");
  await updateNote(store, ownedId("ann", "a"), "queue", () => "Secret");
  await extrasOf(store).addKeys(ownedId("ann", "a"), ["Secret"]);
  return () => conversations(store, "ann").delete("a");
}

/** Each store has committed data in its own layout that must pass this for good. */
export async function checkStoredExample(store) {
  const id = ownedId("ann", "rent");
  same(await store.list(), [id]);
  same(await store.load(id), [said(0, 5, "Pay the rent"), runStart(1, 6)]);
  same(await listed(store, "ann"), [{ id: "rent", title: "Chosen\0", updatedAt: 6 }]);
  same(await readNote(store, id, "queue"), "waiting");
  same(await extrasOf(store).hasKey(id, "message-1"), true);
  same(await wasDeleted(store, ownedId("ann", "gone")), true);
  same(await store.append(id, 2, [said(2, 7, "More")]), true);
  same(await listed(store, "ann"), [{ id: "rent", title: "Chosen\0", updatedAt: 7 }]);
}
