import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import { PGlite } from "@electric-sql/pglite";
import { postgresStore } from "agentfold/stores/postgres";
import { connect, HAS_PGBOUNCER, startPgBouncer, startPostgres } from "../support/postgres.mjs";
import { approveInStaleTab, STALE_TAB_IS_REFUSED } from "../support/stale-writer.mjs";
import {
  BUILT_IN_CHECKS,
  checkStoredExample,
  fillForCost,
  readAsRequest,
  storeSecrets,
} from "../support/store-checks.mjs";
import { numbered } from "../support/store-conformance.mjs";
import { extrasOf } from "../support/store-internals.mjs";
import { eventually, within } from "../support/waiting.mjs";

const HOLDER = fileURLToPath(new URL("fixtures/postgres-holder.mjs", import.meta.url));
const TABLES = ["logs", "records", "notes", "keys"].map((name) => `agentfold_${name}`);

/** Gives a function that runs a test of `t` on an empty database. */
function testsOn(t, client) {
  return (behaviour, check) =>
    t.test(behaviour, async (subtest) => {
      await client.query("DROP SCHEMA public CASCADE");
      await client.query("CREATE SCHEMA public");
      await check(subtest);
    });
}

async function runChecks(t, client) {
  for (const [behaviour, check] of Object.entries(BUILT_IN_CHECKS)) {
    await testsOn(t, client)(behaviour, () => check(() => postgresStore(client)));
  }
}

/** Starts a process that takes the lock of "a", and then either stays or has nothing more to do. */
async function startHolder(t, url, afterwards) {
  const child = spawn(process.execPath, [HOLDER, url, afterwards], { stdio: ["pipe", "pipe", "inherit"] });
  t.after(() => child.kill());
  const exited = once(child, "exit");
  const [answer] = await within(once(child.stdout, "data"), "the process to take its lock");
  assert.equal(String(answer).trim(), "function");
  return { child, exited };
}

async function checkLeaseLapses(t, url) {
  const pool = connect(t, url);
  const { child } = await startHolder(t, url, "stay");
  const { rows } = await pool.query("SELECT expires::text FROM agentfold_locks");
  const isPast = async () => (await pool.query("SELECT 1 WHERE now() > $1", [rows[0].expires])).rowCount;
  await eventually(isPast, "the first lease to be over");
  assert.equal(await postgresStore(pool).lock("a"), undefined);

  child.kill("SIGKILL");
  const release = await eventually(() => postgresStore(pool).lock("a"), "the lease to lapse");
  await release();
}

test("postgresStore on a server", async (t) => {
  const url = await startPostgres(t);
  const pool = connect(t, url);
  const check = testsOn(t, pool);
  await runChecks(t, pool);

  await t.test("behind PgBouncer", { skip: !HAS_PGBOUNCER && "it needs PgBouncer" }, async (t) => {
    const pooled = await startPgBouncer(t, url);
    await runChecks(t, connect(t, pooled));
    await testsOn(t, pool)("renews a lock until its holder dies", (t) => checkLeaseLapses(t, pooled));
  });

  await check("renews a lock until its holder dies", (t) => checkLeaseLapses(t, url));

  await check("lets a process end that still holds a lock", async (t) => {
    const { exited } = await startHolder(t, url, "end");
    assert.deepEqual(await within(exited, "the process to end"), [0, null]);
  });

  await check("lets a holder that lost its lease neither write nor release", async () => {
    const [old, next] = [postgresStore(pool), postgresStore(pool)];
    const releaseOld = await old.lock("a");
    await pool.query("UPDATE agentfold_locks SET expires = now()");
    assert.equal(await old.lock("a"), undefined);
    const releaseNext = await next.lock("a");

    assert.equal(await old.append("a", 0, ["old"]), false);
    assert.equal(await next.append("a", 0, ["next"]), true);
    assert.equal(await old.append("a", 1, ["old"]), false);
    await releaseOld();
    assert.equal(await old.lock("a"), undefined);
    await releaseNext();
  });

  await check("refuses a writer whose conversation has started again", async () => {
    assert.deepEqual(await approveInStaleTab(postgresStore(pool)), STALE_TAB_IS_REFUSED);
  });

  await check("creates its tables from several connections at once", async () => {
    await Promise.all(numbered(8).map((id) => postgresStore(pool).append(id, 0, ["x"])));
    assert.deepEqual((await postgresStore(pool).list()).sort(), numbered(8));
  });

  await check("keeps writers apart where transactions are serializable", async (t) => {
    const strict = connect(
      t,
      `${url}?options=${encodeURIComponent("-c default_transaction_isolation=serializable")}`,
    );
    await BUILT_IN_CHECKS["lets exactly one of several appends at a position through, whole"](() =>
      postgresStore(strict),
    );
  });

  await check("keeps its tables in the first schema of the search path", async (t) => {
    await pool.query("CREATE SCHEMA chat");
    await postgresStore(connect(t, `${url}?options=-c%20search_path%3Dchat`)).append("a", 0, ["x"]);
    assert.equal((await pool.query("SELECT FROM chat.agentfold_records")).rowCount, 1);
    assert.deepEqual(await postgresStore(pool).list(), []);
  });

  await check("leaves only a tombstone of a deleted conversation", async () => {
    const remove = await storeSecrets(postgresStore(pool));
    const count = async (table) => (await pool.query(`SELECT FROM ${table}`)).rowCount;
    assert.deepEqual(await Promise.all(TABLES.map(count)), [1, 3, 1, 1]);
    await remove();
    assert.deepEqual(await Promise.all(TABLES.map(count)), [0, 0, 1, 0]);
    assert.deepEqual((await pool.query("SELECT text FROM agentfold_notes")).rows, [{ text: '""' }]);
  });

  await check("touches about as many pages in a large database as in a small one", async () => {
    const pages = [];
    for (const size of [400, 40_000]) {
      const id = JSON.stringify(["ann", String(size)]);
      await fillForCost(postgresStore(pool), id, size, 0);
      await pool.query(OTHER_OWNERS, [size]);
      await pool.query("ANALYZE");
      pages.push(await pagesTouched(pool, id));
    }
    assert.ok(pages[0] > 0 && pages[1] < pages[0] * 2, String(pages));
  });

  await check("sends a large record only when it is asked for", async () => {
    await postgresStore(pool).append("a", 0, ["x".repeat(3_000_000), "small", "last"]);
    const texts = [];
    const query = async (...args) => {
      const result = await pool.query(...args);
      texts.push(...result.rows.flatMap(({ text }) => text ?? []));
      return result;
    };
    await (await extrasOf(postgresStore({ query })).openLog("a")).at(2);
    assert.deepEqual(texts, ['"last"', '"small"']);
  });

  for (const position of [0, 1]) {
    await check(`reports a log that lost record ${position}`, async () => {
      const store = postgresStore(pool);
      await store.append("a", 0, ["x", "y"]);
      await pool.query("DELETE FROM agentfold_records WHERE position = $1", [position]);
      const damage = { code: "store", message: /The log "a" is damaged/ };
      await assert.rejects(store.load("a"), damage);
      await assert.rejects((await extrasOf(store).openLog("a")).at(position), damage);
    });
  }

  await check("opens tables in layout 1, and refuses a newer layout", async () => {
    await pool.query(await readFile(new URL("fixtures/postgres-layout-1.sql", import.meta.url), "utf8"));
    await checkStoredExample(postgresStore(pool));
    await pool.query("UPDATE agentfold_layout SET version = 2");
    await assert.rejects(postgresStore(pool).append("b", 0, ["x"]), {
      code: "store",
      message: /newer release/,
    });
  });

  await check("has no password in an error", async (t) => {
    const refused = new URL(url);
    refused.password = "wrong-secret";
    const telling = {
      query: () => Promise.reject(Object.assign(new Error(`Cannot reach ${refused}`), { refused })),
    };
    for (const client of [connect(t, refused.href), telling]) {
      const error = await postgresStore(client)
        .list()
        .catch((thrown) => thrown);
      assert.match(`${error.code}: ${error.message}`, /^store: .*(authentication failed|Cannot reach)/);
      assert.doesNotMatch(inspect(error, { depth: null, showHidden: true }), /wrong-secret/);
    }
  });

  await check("works after a first use that failed", async () => {
    let isDown = true;
    const store = postgresStore({
      query: (...args) => (isDown ? Promise.reject(new Error("Down")) : pool.query(...args)),
    });
    await assert.rejects(store.list(), { code: "store", message: /Down/ });
    isDown = false;
    assert.deepEqual(await store.list(), []);
  });
});

const OTHER_OWNERS = `
  INSERT INTO agentfold_logs (id_hash, id, length, owner_hash, updated_at)
  SELECT hash, '""', 0, hash, 1 FROM generate_series(1, $1::integer) AS n, sha256(($1 || ' ' || n)::bytea) AS hash`;

/** By Postgres's own count. */
async function pagesTouched(pool, id) {
  let pages = 0;
  const store = postgresStore({
    async query(text, values) {
      const { rows } = await pool.query(`EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ${text}`, values);
      const [{ Plan: plan }] = rows[0]["QUERY PLAN"];
      pages += plan["Shared Hit Blocks"] + plan["Shared Read Blocks"];
      return pool.query(text, values);
    },
  });
  await readAsRequest(store, id);
  return pages;
}

test("postgresStore on PGlite", async (t) => {
  const database = new PGlite();
  t.after(() => database.close());
  await runChecks(t, database);
});

test("postgresStore refuses a wrong client or option", () => {
  const client = { query() {} };
  const refused = (message) => ({ code: "invalid_config", message });
  assert.throws(() => postgresStore("postgres://user:secret@127.0.0.1"), refused(/^[^@]*pg Pool$/));
  assert.throws(() => postgresStore(client, { schema: "chat" }), refused(/no option "schema"/));
  for (const leaseMs of [0, "5", Number.NaN, 2 ** 31]) {
    assert.throws(() => postgresStore(client, { leaseMs }), refused(/leaseMs/));
  }
});
