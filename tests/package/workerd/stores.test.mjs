import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { MEMORY_CHECKS } from "../support/memory-checks.mjs";
import { STALE_TAB_IS_REFUSED } from "../support/stale-writer.mjs";
import { BUILT_IN_CHECKS, UNINDEXED_LOGS } from "../support/store-checks.mjs";
import { numbered } from "../support/store-conformance.mjs";
import { startWorker } from "../support/workerd.mjs";

const FIXTURE = new URL("fixtures/stores.mjs", import.meta.url);

const LAYOUT_1 = `
  CREATE TABLE agentfold_layout (version INTEGER NOT NULL);
  CREATE TABLE agentfold_logs (log INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, length INTEGER NOT NULL);
  CREATE TABLE agentfold_records (
    log INTEGER NOT NULL, position INTEGER NOT NULL, part INTEGER NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (log, position, part)
  );
  INSERT INTO agentfold_layout VALUES (1);
  INSERT INTO agentfold_logs VALUES (7, '"a"', 2);
  INSERT INTO agentfold_records VALUES (7, 0, 0, '"in two '), (7, 0, 1, 'parts"'), (7, 1, 0, '"whole"')`;

const quoted = (text) => `'${JSON.stringify(text).replaceAll("'", "''")}'`;

/** The statements that add `logs` to `LAYOUT_1`. */
function insertsFor(logs) {
  return Object.entries(logs).flatMap(([id, records], log) => [
    `INSERT INTO agentfold_logs VALUES (${log}, ${quoted(id)}, ${records.length})`,
    ...records.map((text, at) => `INSERT INTO agentfold_records VALUES (${log}, ${at}, 0, ${quoted(text)})`),
  ]);
}

async function allRows(call) {
  const tables = await call(
    "sql",
    "SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE 'agentfold%'",
  );
  return JSON.stringify(await Promise.all(tables.map(({ name }) => call("sql", `SELECT * FROM ${name}`))));
}

/** Gives a function that calls the methods of a new Durable Object. */
function newObject(origin) {
  const url = `${origin}/${randomUUID()}`;
  return async (...call) => {
    const response = await fetch(url, { method: "POST", body: JSON.stringify(call) });
    const { value, failure } = await response.json();
    if (failure !== undefined) throw new Error(failure);
    return value;
  };
}

test("durableObjectStore", async (t) => {
  const { origin } = await startWorker(t, FIXTURE, { durableObjects: { Logs: "Logs" } });
  const withObject = (behaviour, check) => t.test(behaviour, () => check(newObject(origin)));

  for (const behaviour of Object.keys(BUILT_IN_CHECKS)) {
    await withObject(behaviour, (call) => call("conform", behaviour));
  }

  for (const behaviour of Object.keys(MEMORY_CHECKS)) {
    await withObject(`holds a memory that ${behaviour}`, (call) => call("checkMemory", behaviour));
  }

  await withObject("holds a memory that requests write to at once, through a crash", async (call) => {
    await Promise.all(numbered(20).map((id) => call("remember", id)));
    await assert.rejects(call("crash"));
    assert.equal(await call("remember", "last"), 21);
  });

  await withObject("keeps its records through a crash of the object, and frees its locks", async (call) => {
    await call("append", "a", 0, ["kept"]);
    assert.equal(await call("lock", "a"), true);
    assert.equal(await call("lock", "a"), false);
    await assert.rejects(call("crash"), /Crashed on request/);
    assert.deepEqual(await call("load", "a"), ["kept"]);
    assert.equal(await call("lock", "a"), true);
  });

  await withObject("refuses a writer whose conversation has started again", async (call) => {
    assert.deepEqual(await call("approveInStaleTab"), STALE_TAB_IS_REFUSED);
  });

  await withObject("writes no value of 2 MB", async (call) => {
    await call("append", "a", 0, ["世".repeat(2_000_000)]);
    const query = "SELECT max(length(CAST(text AS BLOB))) AS bytes FROM agentfold_records";
    const [{ bytes }] = await call("sql", query);
    assert.ok(bytes > 0 && bytes < 2_000_000);
  });

  await withObject("stores nothing of an append that fails midway", async (call) => {
    await call("sql", `${LAYOUT_1}, (7, 3, 0, '"in the way"')`);
    await assert.rejects(call("append", "a", 2, ["x", "y"]), /UNIQUE/);
    assert.deepEqual(await call("sql", "SELECT text FROM agentfold_records WHERE position = 2"), []);
  });

  await withObject("opens tables in layout 1", async (call) => {
    await call("sql", LAYOUT_1);
    assert.equal(await call("append", "a", 2, ["new"]), true);
    assert.deepEqual(await call("load", "a"), ["in two parts", "whole", "new"]);
  });

  await withObject("lists what the first release stored, though one log is damaged", async (call) => {
    const damage = "DELETE FROM agentfold_records WHERE log = 7";
    await call("sql", [LAYOUT_1, damage, ...insertsFor(UNINDEXED_LOGS)].join(";"));
    await call("checkBackfill");
  });

  await withObject("opens tables in layout 1 that have an index, notes and keys", async (call) => {
    await call(
      "sql",
      await readFile(new URL("fixtures/store-layout-1-indexed.sql", import.meta.url), "utf8"),
    );
    await call("checkStoredExample");
  });

  await withObject("leaves no text of a deleted conversation in any table", async (call) => {
    await call("storeSecrets", false);
    assert.match(await allRows(call), /Secret/);
    await call("storeSecrets", true);
    assert.doesNotMatch(await allRows(call), /Secret/);
  });

  await t.test("reads as many rows for a request when it holds a hundred times as much", async () => {
    const few = await newObject(origin)("rowsReadByRequest", 400);
    assert.ok(few > 0);
    assert.equal(await newObject(origin)("rowsReadByRequest", 40_000), few);
  });

  for (const lost of ["position = 0", "position = 1", "part = 1"]) {
    await withObject(`reports a log that lost its rows with ${lost}`, async (call) => {
      await call("sql", `${LAYOUT_1}; DELETE FROM agentfold_records WHERE ${lost}`);
      await assert.rejects(call("load", "a"), /The log "a" is damaged/);
    });
  }

  await withObject("neither reads nor appends to a newer layout", async (call) => {
    await call("sql", `${LAYOUT_1}; UPDATE agentfold_layout SET version = 2`);
    await assert.rejects(call("load", "a"), /newer release/);
    await assert.rejects(call("append", "a", 2, ["x"]), /newer release/);
  });

  await withObject("leaves an object empty until there is a record to keep", async (call) => {
    assert.deepEqual(await call("load", "a"), []);
    assert.equal(await call("append", "a", 0, []), true);
    assert.equal(await call("append", "a", 1, ["x"]), false);
    await call("readEverything");
    assert.deepEqual(await call("sql", "SELECT name FROM sqlite_master"), []);
  });

  await withObject("starts anew after deleteAll", async (call) => {
    await call("append", "a", 0, ["old"]);
    await call("deleteAll");
    assert.equal(await call("append", "a", 0, ["new"]), true);
    assert.deepEqual(await call("load", "a"), ["new"]);
  });
});
