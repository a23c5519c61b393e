// What a memory leaves in its store, through crashes and beside other writers.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { Memory } from "agentfold/memory";
import { fakeEmbedder } from "../support/embedder.mjs";
import { ownStore } from "../support/endpoint.mjs";
import { idsOf } from "../support/memory-checks.mjs";
import { seededRandom } from "../support/random.mjs";
import { numbered } from "../support/store-conformance.mjs";
import { deferred, never } from "../support/waiting.mjs";

const dump = ({ logs }) => JSON.stringify([...logs]);
const secretsIn = (store) => [...new Set(dump(store).match(/secret\w+/g))].sort();
const note = (id, word = id) => ({ id, text: `secret${word}` });
const isSegment = (id) => id.includes(":segment:");

async function textsOf(store) {
  const { documents } = await (await Memory.open(store, "a")).list({ limit: 1000 });
  return documents.map(({ text }) => text).sort();
}

function storeWith(logs) {
  const store = ownStore();
  for (const [id, records] of logs) store.logs.set(id, [...records]);
  return store;
}

/** Passes each write of `store` through `around(write, id)`. */
function intercepted(store, around) {
  return {
    ...store,
    append: (id, ...rest) => around(() => store.append(id, ...rest), id),
    delete: (id) => around(() => store.delete(id), id),
  };
}

const CHANGES = {
  add: { act: (memory) => memory.add([note("C"), note("D")]), after: ["A", "B", "C", "D"] },
  replace: { act: (memory) => memory.add([note("A", "New")]), after: ["B", "New"] },
  delete: { act: (memory) => memory.delete(["A"]), after: ["B"] },
  clear: { act: (memory) => memory.clear(), after: [] },
};

const FAULTS = {
  "a crash before": () => never(),
  "a crash after": (write) => write().then(never),
  "a failure of": () => Promise.reject(new Error("The disk is full")),
  "a lost answer to": (write) => write().then(() => Promise.reject(new Error("The connection broke"))),
};

/** Stores with the same documents, whose catalogs are at each distance from the start of a new log. */
async function storesOfAllAges() {
  const store = ownStore();
  const memory = await Memory.open(store, "a");
  const stores = [];
  for (let age = 0; age < 33; age++) {
    await memory.add([note("A"), { ...note("B"), metadata: { age } }]);
    stores.push(storeWith(store.logs));
  }
  return stores;
}

/** Gives whether the fault came before `act` had ended. */
async function actWithFault(store, act, fault, faultyWrite) {
  const struck = deferred();
  let writes = 0;
  const faulty = intercepted(store, (write) => {
    if (writes++ !== faultyWrite) return write();
    const outcome = fault(write);
    // By then a call that does not hang has ended.
    setImmediate(struck.resolve);
    return outcome;
  });
  const ended = act(await Memory.open(faulty, "a")).catch((error) => assert.equal(error.code, "store"));
  await Promise.race([ended, struck.promise]);
  return writes > faultyWrite;
}

for (const [faultName, fault] of Object.entries(FAULTS)) {
  test(`${faultName} any write leaves a change whole or undone, and it can be repeated`, async () => {
    const before = ["secretA", "secretB"];
    let faults = 0;
    for (const start of await storesOfAllAges()) {
      for (const { act, after: words } of Object.values(CHANGES)) {
        const after = words.map((word) => `secret${word}`);
        for (let write = 0; ; write++, faults++) {
          const store = storeWith(start.logs);
          if (!(await actWithFault(store, act, fault, write))) break;

          const texts = await textsOf(store);
          const isDone = texts.join() === after.join();
          assert.deepEqual(texts, isDone ? after : before);
          if (isDone) assert.deepEqual(secretsIn(store), after);

          await act(await Memory.open(store, "a"));
          assert.deepEqual([await textsOf(store), secretsIn(store)], [after, after]);
        }
      }
    }
    assert.ok(faults > 500);
  });
}

test("a crash in the very first write leaves an empty memory, and `clear` removes what it wrote", async () => {
  for (let write = 0; ; write++) {
    const store = ownStore();
    if (!(await actWithFault(store, CHANGES.add.act, FAULTS["a crash after"], write))) break;
    assert.ok([0, 2].includes((await textsOf(store)).length));
    await (await Memory.open(store, "a")).clear();
    assert.deepEqual(secretsIn(store), []);
  }
});

test("a segment that a slow writer stores after a deletion, just before it crashes, is removed too", async () => {
  const store = ownStore();
  const memory = await Memory.open(store, "a");
  await memory.add([note("A")]);
  const [reached, released, written] = [deferred(), deferred(), deferred()];
  const slow = intercepted(store, async (write, id) => {
    if (!isSegment(id)) return write();
    reached.resolve();
    await released.promise;
    written.resolve(await write());
    return never();
  });
  (await Memory.open(slow, "a")).add([note("B")]);

  await reached.promise;
  await memory.delete(["A"]);
  released.resolve();
  await written.promise;
  assert.deepEqual(secretsIn(store), ["secretA", "secretB"]);
  assert.deepEqual([await textsOf(store), secretsIn(store)], [[], []]);
});

test("writers and readers that overlap in any way lose nothing and leave nothing", async () => {
  async function tryOrder(seed) {
    const random = seededRandom(seed);
    async function delayed(work) {
      for (let turns = random(4) ** 2; turns > 0; turns--) await new Promise(setImmediate);
      return work();
    }
    const store = ownStore();
    const slow = { ...intercepted(store, delayed), load: (id) => delayed(() => store.load(id)) };
    const expected = new Map();

    async function write(writer) {
      const memory = await Memory.open(slow, "a");
      for (let turn = 0; turn < 15; turn++) {
        const id = writer + random(4);
        const text = random(3) > 0 ? note(id, `${id}x${turn}`).text : undefined;
        const change = text ? memory.add([{ id, text }]) : memory.delete([id]);
        await Promise.all([change, memory.list(), memory.search("fox")]);
        expected.set(id, text);
        assert.equal((await memory.get(id))?.text, text, `seed ${seed}`);
      }
    }
    await Promise.all(["A", "B", "C"].map(write));
    const texts = [...expected.values()].filter(Boolean).sort();
    assert.deepEqual([secretsIn(store), await textsOf(store)], [texts, texts], `seed ${seed}`);
  }
  await Promise.all(numbered(40).map((_, index) => tryOrder(index + 1)));
});

test("a slow writer gets its turn beside one that never stops", async () => {
  const store = ownStore();
  const fast = await Memory.open(store, "a");
  let fastWrites = 0;
  // The fast writer tries whenever the slow one has stored a segment, and so would always commit first.
  const slow = intercepted(store, async (write, id) => {
    const result = await write();
    if (isSegment(id) && result && fastWrites < 20) {
      pending.push(fast.add([note(`F${fastWrites++}`)]));
      await new Promise(setImmediate);
    }
    return result;
  });
  const pending = [];
  await (await Memory.open(slow, "a")).add([note("Slow")]);
  await Promise.all(pending);
  assert.ok(fastWrites < 10, `${fastWrites}`);
  assert.equal((await textsOf(store)).length, fastWrites + 1);
});

test("embedMissing undoes no change that another writer commits while it stores", async () => {
  const store = ownStore();
  const other = await Memory.open(store, "a");
  await other.add([note("Deleted"), note("Labelled"), note("Kept")]);
  let change;
  const racing = intercepted(store, async (write, id) => {
    if (isSegment(id))
      change ??= other.delete("Deleted").then(() => other.add([{ ...note("Labelled"), scopes: ["hr"] }]));
    await change;
    return write();
  });
  const memory = await Memory.open(racing, "a", { embed: fakeEmbedder() });
  await memory.embedMissing();
  assert.deepEqual([secretsIn(store), await memory.unembedded()], [["secretKept", "secretLabelled"], []]);
  assert.deepEqual((await memory.get("Labelled")).scopes, ["hr"]);
});

test("an expired document leaves the store at the next use, and stays hidden while the store takes no writes", async (t) => {
  t.mock.timers.enable({ apis: ["Date"], now: 1000 });
  const store = ownStore();
  const memory = await Memory.open(store, "a");
  await memory.add([note("A"), { ...note("B"), expiresAt: 2000 }, { ...note("C"), expiresAt: 1000 }]);
  const readOnly = await Memory.open(intercepted(store, FAULTS["a failure of"]), "a");
  assert.deepEqual(idsOf(await readOnly.search("secretB")).sort(), ["A", "B"]);

  t.mock.timers.setTime(2000);
  assert.deepEqual(idsOf(await readOnly.search("secretB")), ["A"]);
  assert.deepEqual(secretsIn(store), ["secretA", "secretB"]);
  await memory.get("A");
  assert.deepEqual(secretsIn(store), ["secretA"]);
});

test("a write stores little however large the memory is, and opening or adding the same again stores nothing", async () => {
  const store = ownStore();
  let written = 0;
  const append = (id, position, records) => {
    written += records.join().length;
    return store.append(id, position, records);
  };
  const open = () => Memory.open({ ...store, append }, "a", { embed: fakeEmbedder() });
  const documents = numbered(3000).map((id) => ({ id, text: `${id} ${"fox ".repeat(300)}` }));
  const memory = await open();
  await memory.add(documents);
  assert.ok(written < 5 * dump(store).length);

  written = 0;
  await (await open()).add(documents);
  assert.equal(written, 0);
  await memory.delete(["1500"]);
  assert.ok(written < 600_000, `${written}`);
  for (const id of numbered(300)) await memory.add([note(`new${id}`)]);
  assert.ok(store.logs.size < 25, `${store.logs.size}`);
});

test("a memory that is changed over and over stays small, and keeps its vectors", async () => {
  const store = ownStore();
  const memory = await Memory.open(store, "a");
  await memory.add([{ ...note("Kept"), vector: [1, 0] }]);
  for (const round of numbered(300)) {
    await memory.add(numbered(10).map((id) => ({ ...note(id, round), vector: [0, 1] })));
  }
  assert.ok(dump(store).length < 12_000, `${dump(store).length}`);
  assert.deepEqual(idsOf(await memory.search("", { vector: [1, 0], minSimilarity: 0.5 })), ["Kept"]);
});

test("an open memory follows a store that was wiped", async () => {
  const store = ownStore();
  const memory = await Memory.open(store, "a");
  await memory.add([note("A")]);
  store.logs.clear();
  await memory.add([note("B")]);
  assert.deepEqual(idsOf((await memory.list()).documents), ["B"]);
});

const LAYOUT_1 = Object.entries(
  JSON.parse(await readFile(new URL("fixtures/memory-layout-1.json", import.meta.url))),
);

test("a memory in layout 1 opens whole, and needs no new vectors", async () => {
  const embed = fakeEmbedder();
  const memory = await Memory.open(storeWith(LAYOUT_1), "help", { embed });
  const { documents } = await memory.list();
  assert.deepEqual(documents, [
    { id: "own", text: "Mine", scopes: [] },
    {
      id: "pets",
      text: "\ufeff# Pets 😀\r\n\r\n## One\r\nA cat.\r\n## Two\r\nA dog.",
      scopes: [],
      title: "Animals",
      url: "/pets",
      metadata: { tags: ["a"] },
      expiresAt: 8e15,
    },
    { id: "private", text: "My money", scopes: ["pii"] },
  ]);
  await memory.add(documents);
  assert.deepEqual(embed.texts, []);
  assert.equal((await memory.search("puppy"))[0].text, "# Pets 😀\n\n## Two\n\nA dog.");
  assert.deepEqual(idsOf(await memory.search("money", { mode: "words", readScopes: ["pii"] })), ["private"]);
});

test("a list of words from another version of the engine is not used", async () => {
  const outdated = (record) => record.replace(/"words":.*/, '"words":{"version":0,"list":"?"}}');
  const memory = await Memory.open(storeWith(LAYOUT_1.map(([id, log]) => [id, log.map(outdated)])), "help");
  assert.deepEqual(idsOf(await memory.search("dogs")), ["pets"]);
});

test("a memory that is damaged, or is from a newer release, is refused and left as it is", async () => {
  const changed = (part, change) => LAYOUT_1.map(([id, log]) => [id, id.includes(part) ? change(log) : log]);
  const cases = [
    [changed(":segment:", () => []), /The memory "help" is damaged: its segment \w+ is missing/],
    [changed(":segment:", ([record]) => [record.slice(0, -9)]), /is damaged: a segment cannot be read/],
    [changed(":catalog:", () => []), /is damaged: it is missing/],
    [changed(":catalog:", () => ["{"]), /is damaged: its catalog is not JSON/],
    [changed(":catalog:", () => ['{"version":2}']), /newer release/],
  ];
  for (const [logs, message] of cases) {
    const store = storeWith(logs);
    await assert.rejects(Memory.open(store, "help"), { code: "store", message });
    assert.deepEqual([...store.logs], logs);
  }
});
