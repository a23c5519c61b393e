import assert from "node:assert/strict";
import { test } from "node:test";
import { openFixture, openSecondTab } from "../support/chromium.mjs";
import { MEMORY_CHECKS } from "../support/memory-checks.mjs";
import { STALE_TAB_IS_REFUSED } from "../support/stale-writer.mjs";
import { BUILT_IN_CHECKS } from "../support/store-checks.mjs";

const FIXTURE = new URL("fixtures/stores.mjs", import.meta.url);

function takeLock(tab) {
  return tab.evaluate(async () => {
    globalThis.release = await indexedDBStore("locks").lock("a");
    return globalThis.release !== undefined;
  });
}

test("indexedDBStore", async (t) => {
  const page = await openFixture(t, FIXTURE);

  for (const behaviour of Object.keys(BUILT_IN_CHECKS)) {
    await t.test(behaviour, () =>
      page.evaluate((name) => BUILT_IN_CHECKS[name](() => indexedDBStore(name)), behaviour),
    );
  }

  for (const behaviour of Object.keys(MEMORY_CHECKS)) {
    const check = (name) => MEMORY_CHECKS[name]((...given) => Memory.open(indexedDBStore(name), ...given));
    await t.test(`holds a memory that ${behaviour}`, () => page.evaluate(check, behaviour));
  }

  await t.test("holds a memory that two tabs write to, and keeps no text that either deletes", async () => {
    const tab = await openSecondTab(page);
    async function write(name) {
      const memory = await Memory.open(indexedDBStore("tabs"), "a");
      for (let number = 0; number < 15; number++) {
        await memory.add([
          { id: `${name} ${number}`, text: "fox" },
          { id: name, text: `secret ${number}` },
        ]);
      }
      await memory.delete(name);
    }
    await Promise.all([page.evaluate(write, "first"), tab.evaluate(write, "second")]);
    await tab.close();
    await page.reload();
    const search = async () => (await Memory.open(indexedDBStore("tabs"), "a")).search("fox", { limit: 99 });
    assert.equal((await page.evaluate(search)).length, 30);
    const stored = await page.evaluate(() => dumpRecords("tabs"));
    assert.deepEqual([stored.includes("fox"), stored.includes("secret")], [true, false]);
  });

  await t.test("refuses a writer whose conversation has started again", async () => {
    const outcome = await page.evaluate(() => approveInStaleTab(indexedDBStore("stale")));
    assert.deepEqual(outcome, STALE_TAB_IS_REFUSED);
  });

  await t.test("keeps its records through a reload, and frees the page's locks", async () => {
    await page.evaluate(() => indexedDBStore("reload").append("a", 0, ["kept"]));
    await page.evaluate(() => indexedDBStore("reload").lock("a"));
    await page.reload();
    assert.deepEqual(await page.evaluate(() => indexedDBStore("reload").load("a")), ["kept"]);
    assert.equal(
      await page.evaluate(async () => typeof (await indexedDBStore("reload").lock("a"))),
      "function",
    );
  });

  await t.test("loses no append of two tabs that race", async () => {
    const tab = await openSecondTab(page);
    const compete = async (name) => {
      const store = indexedDBStore("race");
      let appended = 0;
      while (appended < 25) {
        const { length } = await store.load("a");
        if (await store.append("a", length, [name, name])) appended++;
      }
    };
    await Promise.all([page.evaluate(compete, "p"), tab.evaluate(compete, "t")]);
    await tab.close();
    const records = await page.evaluate(() => indexedDBStore("race").load("a"));
    assert.match(records.join(""), /^(pp|tt){50}$/);
    assert.equal(records.filter((record) => record === "p").length, 50);
  });

  await t.test("passes a lock between tabs, and frees it when its tab closes", async () => {
    const tab = await openSecondTab(page);
    assert.equal(await takeLock(page), true);
    assert.equal(await takeLock(tab), false);
    await page.evaluate(() => release());
    assert.equal(await takeLock(tab), true);
    assert.equal(await takeLock(page), false);
    await tab.close();
    // The browser frees a closed tab's locks a moment later. This request waits for that.
    await page.evaluate(() => navigator.locks.request('["agentfold","locks","a"]', () => {}));
    assert.equal(await takeLock(page), true);
  });

  await t.test("stores nothing of an append that fails midway", async () => {
    const [failure, records] = await page.evaluate(async () => {
      const store = indexedDBStore("midway");
      return [await failureOf(store.append("a", 0, ["x", Symbol()])), await store.load("a")];
    });
    assert.match(failure, /^store: Could not write/);
    assert.deepEqual(records, []);
  });

  await t.test("opens a database in layout 1, and reports a log that lost a record", async () => {
    const [records, failure] = await page.evaluate(async () => {
      await writeDatabase("layout", 1, (database) => {
        const lengths = database.createObjectStore("lengths");
        const records = database.createObjectStore("records");
        lengths.put(1, "whole");
        records.put("x", ["whole", 0]);
        lengths.put(2, "broken");
        records.put("y", ["broken", 1]);
      });
      const store = indexedDBStore("layout");
      return [await store.load("whole"), await failureOf(store.load("broken"))];
    });
    assert.deepEqual(records, ["x"]);
    assert.match(failure, /^store: The log "broken" is damaged/);
  });

  await t.test("lists what the first release stored", () =>
    page.evaluate(async () => {
      await writeLayout1("unindexed", UNINDEXED_LOGS);
      await checkBackfill(() => indexedDBStore("unindexed"));
    }),
  );

  await t.test("opens a database in layout 1 that has an index, notes and keys", () =>
    page.evaluate(async () => {
      const id = '["ann","rent"]';
      const entry = { logId: id, updatedAt: 6, title: "Chosen\0" };
      await writeLayout1("indexed", { [id]: [said(0, 5, "Pay the rent"), runStart(1, 6)] }, [
        ["indexed", true],
        [[0, '"ann"', 6, id], entry],
        [[id, "entry"], entry],
        [[id, "nonce"], 7],
        [[id, "note", "queue"], "waiting"],
        [[id, "key", "message-1"], true],
        [['agentfold:deleted:["ann","gone"]', "note", "deleted"], ""],
      ]);
      await checkStoredExample(indexedDBStore("indexed"));
    }),
  );

  await t.test("leaves no text of a deleted conversation", async () => {
    const [before, after] = await page.evaluate(async () => {
      const remove = await storeSecrets(indexedDBStore("secrets"));
      const stored = await dumpRecords("secrets");
      await remove();
      return [stored, await dumpRecords("secrets")];
    });
    assert.match(before, /Secret/);
    assert.doesNotMatch(after, /Secret/);
  });

  await t.test("reads about as much for a request when it holds twenty times as much", async () => {
    const cost = async (size) => {
      const store = indexedDBStore(`cost ${size}`);
      await fillForCost(store, '["ann","a"]', size, size / 100);
      return lengthRead(() => readAsRequest(store, '["ann","a"]'));
    };
    const [small, large] = [await page.evaluate(cost, 400), await page.evaluate(cost, 8000)];
    assert.ok(small > 0 && large < small * 1.05, `${small} and ${large}`);
  });

  await t.test("gives way to a newer release's upgrade, and then refuses the database", async () => {
    const failure = await page.evaluate(async () => {
      const store = indexedDBStore("upgraded");
      await store.append("a", 0, ["x"]);
      await writeDatabase("upgraded", 2, () => {});
      return failureOf(store.append("a", 1, ["y"]));
    });
    assert.match(failure, /^store: .*newer release/);
  });

  await t.test("refuses a database that holds something else", async () => {
    const failure = await page.evaluate(async () => {
      await writeDatabase("app", 1, (database) => database.createObjectStore("settings"));
      return failureOf(indexedDBStore("app").list());
    });
    assert.match(failure, /^store: .*holds something else/);
  });

  await t.test("opens its database again after a close that came with no event", async () => {
    const records = await page.evaluate(async () => {
      const store = indexedDBStore("closed");
      const { transaction } = IDBDatabase.prototype;
      let connection;
      IDBDatabase.prototype.transaction = function (...args) {
        connection = this;
        return transaction.apply(this, args);
      };
      await store.append("a", 0, ["x"]);
      IDBDatabase.prototype.transaction = transaction;
      connection.close();
      await store.append("a", 1, ["y"]);
      return store.load("a");
    });
    assert.deepEqual(records, ["x", "y"]);
  });

  await t.test("has no lock where Web Locks are missing", async () => {
    const hasLock = await page.evaluate(() => {
      delete Navigator.prototype.locks;
      return "lock" in indexedDBStore("plain");
    });
    assert.equal(hasLock, false);
  });
});

test("indexedDBStore says that the site's quota is used up, and keeps what it had", async (t) => {
  const page = await openFixture(t, FIXTURE);
  const devTools = await page.context().newCDPSession(page);
  await devTools.send("Storage.overrideQuotaForOrigin", { origin: page.url(), quotaSize: 200_000 });
  const [failure, records] = await page.evaluate(async () => {
    const store = indexedDBStore("full");
    const incompressible = Array.from({ length: 50_000 }, () => crypto.randomUUID()).join("");
    await store.append("a", 0, ["kept"]);
    return [await failureOf(store.append("a", 1, [incompressible])), await store.load("a")];
  });
  assert.match(failure, /^store: Could not write to IndexedDB: .*quota/i);
  assert.deepEqual(records, ["kept"]);
});
