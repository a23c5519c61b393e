import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { inspect } from "node:util";
import { PGlite } from "@electric-sql/pglite";
import { Memory } from "agentfold/memory";
import { pgvectorMemory } from "agentfold/memory/postgres";
import { memoryStore } from "agentfold/stores";
import { postgresStore } from "agentfold/stores/postgres";
import { WORKER_BUNDLING } from "../../../scripts/workerd.mjs";
import { bundle } from "../support/bundle.mjs";
import { idsOf, MEMORY_CHECKS } from "../support/memory-checks.mjs";
import {
  connect,
  HAS_PGBOUNCER,
  NEEDS_PGVECTOR,
  startPgBouncer,
  startPgvector,
} from "../support/postgres.mjs";
import { runProgram } from "../support/program.mjs";
import { eventually } from "../support/waiting.mjs";
import { corpus, embeddingModel, vectorOf } from "./fixtures/memory-corpus.mjs";

const PROGRAM = new URL("fixtures/pgvector-program.mjs", import.meta.url);
const LAYOUT_1 = new URL("fixtures/pgvector-layout-1.sql", import.meta.url);
const TABLES = ["documents", "texts", "terms", "vectors"].map((name) => `agentfold_memory_${name}`);
const HOUR_MS = 3_600_000;
const ALL_SCOPES = ["staff", "health"];
/** The engine reckons in 32 bits, and rounds a query's vector to 16. */
const TOLERANCE = 2e-4;

const SEARCHES = [
  { mode: "words" },
  { mode: "words", readScopes: ALL_SCOPES },
  { mode: "vectors", readScopes: ALL_SCOPES },
  { mode: "vectors", minSimilarity: 0.2 },
  { readScopes: ["health"] },
  { readScopes: ALL_SCOPES, minSimilarity: 0.3 },
  { readScopes: ALL_SCOPES, where: { tag: 1 } },
  { readScopes: ALL_SCOPES, where: { tag: ["a", null, true], shelf: 0 } },
  { where: { tag: [] } },
  { vector: vectorOf("").fill(0) },
];

function sortedBy(key, items) {
  return items.toSorted((first, second) => (first[key] < second[key] ? -1 : 1));
}

/** Like `deepEqual`, but numbers need only be close. */
function assertClose(actual, expected, path) {
  if (typeof expected === "number") {
    const isClose = Math.abs(actual - expected) <= TOLERANCE * Math.max(1, Math.abs(expected));
    assert.ok(typeof actual === "number" && isClose, `${path} is ${actual}, not ${expected}`);
  } else if (typeof expected === "object" && expected !== null) {
    assert.deepEqual(Object.keys(actual), Object.keys(expected), path);
    for (const key of Object.keys(expected)) assertClose(actual[key], expected[key], `${path}.${key}`);
  } else {
    assert.equal(actual, expected, path);
  }
}

/** In an order that does not depend on how ties were broken. */
function comparable(hits) {
  return sortedBy("id", hits).map(({ explanation, ...hit }) => {
    return { ...hit, ...explanation, words: sortedBy("word", explanation.words) };
  });
}

/** Gives the number of hits that it compared. */
async function compareSearches(memory, reference, queries, searches) {
  let compared = 0;
  for (const query of queries) {
    for (const search of searches) {
      const options = { ...search, limit: 1000, explain: true };
      const hits = await memory.search(query, options);
      const expected = await reference.search(query, options);
      const path = JSON.stringify([query, search]);
      const scoresOf = (found) => found.map(({ score }) => score);
      assertClose(comparable(hits), comparable(expected), path);
      assertClose(scoresOf(hits), scoresOf(expected), path);
      compared += hits.length;
    }
  }
  return compared;
}

async function listIds(memory, where) {
  const ids = [];
  let cursor;
  do {
    const page = await memory.list({ where, cursor, limit: 7 });
    ids.push(...idsOf(page.documents));
    cursor = page.cursor;
  } while (cursor !== undefined);
  return ids.sort();
}

async function countRows(pool) {
  const results = await Promise.all(TABLES.map((table) => pool.query(`SELECT FROM ${table}`)));
  return results.map(({ rowCount }) => rowCount);
}

/** Each part of a version tells which version it is. */
function version(id, number) {
  const sections = Array.from({ length: 1 + (number % 3) }, () => `# Part\n\n${`v${number} `.repeat(300)}`);
  return { id, text: sections.join("\n\n"), scopes: number % 2 ? ["staff"] : [], metadata: { number } };
}

async function checkWritersAtOnce(t, url) {
  const options = { embed: embeddingModel().model };
  const writers = await Promise.all([0, 1, 2].map(() => pgvectorMemory(connect(t, url), "shared", options)));
  const ids = ["a", "b", "c", "d"];
  await Promise.all(
    writers.map(async (memory, writer) => {
      for (let round = 0; round < 8; round++) {
        if (round % 4 === writer) await memory.delete(ids.slice(writer));
        const ordered = writer % 2 ? ids.toReversed() : ids;
        await memory.add(ordered.map((id) => version(id, 10 + round * 3 + writer)));
      }
    }),
  );

  const pool = connect(t, url);
  const { documents } = await writers[0].list();
  assert.deepEqual(idsOf(documents).sort(), ids);
  const reference = await Memory.open(memoryStore(), "shared", options);
  await reference.add(documents.map(({ id, metadata }) => version(id, metadata.number)));
  const everyVersion = Array.from({ length: 24 }, (_, index) => `v${10 + index}`).join(" ");
  await compareSearches(writers[0], reference, [everyVersion], [{}, { readScopes: ALL_SCOPES }]);

  const rows = await countRows(pool);
  await writers[0].clear();
  await writers[0].add(documents);
  assert.deepEqual(await countRows(pool), rows);
}

/** By Postgres's own count. */
async function pagesTouched(pool, name) {
  let pages = 0;
  const memory = await pgvectorMemory(
    {
      async query(text, values) {
        const { rows } = await pool.query(`EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ${text}`, values);
        const [{ Plan: plan }] = rows[0]["QUERY PLAN"];
        pages += plan["Shared Hit Blocks"] + plan["Shared Read Blocks"];
        return pool.query(text, values);
      },
    },
    name,
  );
  // New terms wait in a list of at most 4 MB, which each search reads.
  await pool.query("SELECT gin_clean_pending_list('agentfold_memory_terms_by_term')");
  await memory.search("refund", { vector: vectorOf("refund") });
  await memory.list();
  return pages;
}

test("pgvectorMemory on a server", NEEDS_PGVECTOR, async (t) => {
  const url = await startPgvector(t);
  const pool = connect(t, url);
  const check = (behaviour, body, options) =>
    t.test(behaviour, options, async (subtest) => {
      await pool.query("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
      await body(subtest);
    });
  const withSetting = (setting) => `${url}?options=${encodeURIComponent(`-c ${setting}`)}`;

  async function connectAs(t, role) {
    await pool.query(`CREATE ROLE ${role} LOGIN PASSWORD 'plain'; GRANT USAGE ON SCHEMA public TO ${role}`);
    return connect(t, Object.assign(new URL(url), { username: role, password: "plain" }).href);
  }

  for (const [behaviour, checkMemory] of Object.entries(MEMORY_CHECKS)) {
    await check(behaviour, () => checkMemory((name, options) => pgvectorMemory(pool, name, options)));
  }

  await check("deletes for good, even just before embedMissing stores a vector", async () => {
    const other = await pgvectorMemory(pool, "help");
    await other.add([{ id: "a", text: "Secret" }]);
    async function query(text, values) {
      if (text.includes("INSERT INTO agentfold_memory_vectors")) await other.delete("a");
      return pool.query(text, values);
    }
    await (await pgvectorMemory({ query }, "help", { embed: embeddingModel().model })).embedMissing();
    assert.deepEqual(await countRows(pool), [0, 0, 0, 0]);
  });

  await check("finds and scores as a memory in a store does", async (t) => {
    const expiresAt = Date.now() + HOUR_MS;
    const { documents, queries } = corpus(expiresAt);
    const options = { embed: embeddingModel().model };
    const memory = await pgvectorMemory(pool, "help", options);
    const reference = await Memory.open(memoryStore(), "help", options);
    const neighbour = await pgvectorMemory(pool, "neighbour", options);
    await neighbour.add(documents.slice(0, 30).map((document) => ({ ...document, text: "refund 退款" })));
    for (const each of [memory, reference]) await each.add(documents);
    assert.ok((await compareSearches(memory, reference, queries, SEARCHES)) > 1000);

    const all = await memory.search("refund");
    assert.deepEqual(await memory.search("refund", { limit: 3 }), all.slice(0, 3));
    for (const where of [undefined, { tag: "1" }, { tag: [1, null] }, { missing: null }]) {
      assert.deepEqual(await listIds(memory, where), await listIds(reference, where));
    }

    for (const each of [memory, reference]) {
      await each.delete(["document 0", "document 3"]);
      await each.add([{ id: "document 6", text: "A refund was shipped." }]);
    }
    assert.equal((await listIds(neighbour)).length, 30);
    t.mock.method(Date, "now", () => expiresAt);
    assert.ok((await compareSearches(memory, reference, queries, SEARCHES.slice(1, 5))) > 500);
  });

  await check("keeps the vectors of each model and each length apart", async () => {
    const first = await pgvectorMemory(pool, "mixed", { embed: embeddingModel("first").model });
    const second = await pgvectorMemory(pool, "mixed", { embed: embeddingModel("second").model });
    const own = await pgvectorMemory(pool, "mixed");
    await first.add([{ id: "first", text: "one" }]);
    await second.add([{ id: "second", text: "two" }]);
    await own.add([{ id: "own", text: "three", vector: new Array(16_000).fill(1) }]);

    assert.deepEqual(idsOf(await first.search("", { vector: vectorOf("any") })), ["first"]);
    assert.deepEqual(idsOf(await second.search("", { vector: vectorOf("any") })), ["second"]);
    assert.deepEqual(idsOf(await own.search("", { vector: new Array(16_000).fill(2) })), ["own"]);
  });

  await check("writes and embeds nothing for an unchanged document", async () => {
    const { model, texts } = embeddingModel();
    const memory = await pgvectorMemory(pool, "help", { embed: model });
    const document = { ...version("a", 11), metadata: { zebra: 1e21, a: { y: 0.1, x: [] } } };
    const stored = async (column) => {
      const { rows } = await pool.query(`SELECT ${column} FROM agentfold_memory_vectors ORDER BY passage`);
      return rows;
    };
    await memory.add([document]);
    const [embedded, numbers, vectors] = [texts.length, await stored("document"), await stored("embedding")];

    await memory.add([document]);
    assert.deepEqual(await stored("document"), numbers);
    await memory.add([{ ...document, url: "/moved" }]);
    assert.notDeepEqual(await stored("document"), numbers);
    assert.deepEqual(await stored("embedding"), vectors);
    assert.equal(texts.length, embedded);
  });

  await check("holds any string", async () => {
    const incompressible = Array.from({ length: 500 }, (_, index) =>
      createHash("sha256").update(String(index)).digest("base64"),
    );
    for (const odd of ["a\0b", "a\ud800", "a\udc00", `'"\\ $1 {,}\n|`, "NULL", incompressible.join("")]) {
      const memory = await pgvectorMemory(pool, odd);
      const document = {
        id: odd,
        text: `refund ${odd}`,
        scopes: [odd],
        title: odd,
        metadata: { [odd]: odd },
      };
      await memory.add([document]);
      assert.equal(JSON.stringify((await memory.list()).documents), JSON.stringify([document]));
      const options = { where: { [odd]: odd }, readScopes: [odd] };
      assert.deepEqual(idsOf(await memory.search(`refund ${odd}`, options)), [odd]);
      assert.deepEqual(await memory.search("refund"), []);
      assert.deepEqual(await memory.list({ cursor: odd }), { documents: [] });
    }
  });

  await check("takes a query of thousands of terms", async () => {
    const text = Array.from({ length: 1100 }, (_, index) => String.fromCodePoint(0x4e00 + index)).join("");
    const memory = await pgvectorMemory(pool, "help");
    const reference = await Memory.open(memoryStore(), "help");
    for (const each of [memory, reference]) await each.add([{ id: "a", text }]);
    assert.equal(await compareSearches(memory, reference, [text], [{}]), 1);
  });

  await check("leaves no row of a document that was deleted, cleared or has expired", async (t) => {
    const expiresAt = Date.now() + HOUR_MS;
    const memory = await pgvectorMemory(pool, "help");
    const other = await pgvectorMemory(pool, "other");
    const document = { id: "a", text: "secret", vector: [1, 2], expiresAt };
    await other.add([document]);
    const expire = () => {
      t.mock.method(Date, "now", () => expiresAt);
      return memory.get("another");
    };
    for (const remove of [() => memory.delete("a"), () => memory.clear(), expire]) {
      await memory.add([document]);
      assert.deepEqual(await countRows(pool), [2, 2, 2, 2]);
      await remove();
      assert.deepEqual(await countRows(pool), [1, 1, 1, 1]);
    }
  });

  await check("indexes documents again for another language, and embeds nothing", async () => {
    const { model, texts } = embeddingModel();
    const documents = Array.from({ length: 150 }, (_, index) => ({
      id: `${index}`,
      text: `Häuser ${index}`,
    }));
    const plain = await pgvectorMemory(pool, "help", { embed: model });
    await plain.add(documents);

    const options = { embed: model, language: "de" };
    const german = await Promise.all([0, 1].map(() => pgvectorMemory(pool, "help", options)));
    const searches = german.map((memory) => memory.search("Haus", { mode: "words", limit: 1000 }));
    for (const hits of await Promise.all(searches)) assert.equal(hits.length, documents.length);
    assert.equal(texts.length, documents.length);

    for (const [memory, language] of [
      [german[0], "de"],
      [plain, undefined],
    ]) {
      const reference = await Memory.open(memoryStore(), "help", { language });
      await reference.add(documents);
      await compareSearches(memory, reference, ["Haus 7", "Häuser"], [{ mode: "words" }]);
    }
    assert.deepEqual(await countRows(pool), [150, 150, 300, 150]);
  });

  await check("keeps each document whole among several writers", (t) => checkWritersAtOnce(t, url));

  await check("does so where transactions are serializable", (t) =>
    checkWritersAtOnce(t, withSetting("default_transaction_isolation=serializable")),
  );

  await check("does so behind PgBouncer", async (t) => checkWritersAtOnce(t, await startPgBouncer(t, url)), {
    skip: !HAS_PGBOUNCER && "it needs PgBouncer",
  });

  await check("stores nothing of a write that another has overtaken", async () => {
    const session = await pool.connect();
    try {
      const first = await pgvectorMemory(session, "help");
      const second = await pgvectorMemory(pool, "help");
      await first.add([{ id: "a", text: "old", vector: [1] }]);
      await session.query("BEGIN");
      await first.add([{ id: "a", text: "first", vector: [1] }]);
      const adding = second.add([{ id: "a", text: "second", vector: [1], scopes: ["staff"] }]);
      const isWaiting = async () => (await pool.query("SELECT FROM pg_locks WHERE NOT granted")).rowCount;
      await eventually(isWaiting, "the second writer to wait");
      await session.query("COMMIT");
      await adding;
      assert.deepEqual(await second.get("a"), { id: "a", text: "first", scopes: [] });
      assert.deepEqual(await countRows(pool), [1, 1, 1, 1]);
    } finally {
      session.release(true);
    }
  });

  await check("touches about as many pages beside a large memory as beside a small one", async () => {
    const note = (_, index) => ({ id: `${index}`, text: `refund ${index}`, vector: vectorOf(`${index}`) });
    await (await pgvectorMemory(pool, "small")).add(Array.from({ length: 10 }, note));
    const large = await pgvectorMemory(pool, "large");
    await large.add(Array.from({ length: 500 }, note));
    const before = await pagesTouched(pool, "small");
    await large.add(Array.from({ length: 8000 }, note));
    const withoutStatistics = await pagesTouched(pool, "small");
    await pool.query("ANALYZE");
    const withStatistics = await pagesTouched(pool, "small");
    const pages = [before, withoutStatistics, withStatistics];
    assert.ok(before > 0 && Math.max(...pages) < 2 * before, String(pages));
  });

  await check("has tables of its own, and postgresStore has too", async () => {
    const tables = async () => {
      const { rows } = await pool.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
      return rows.map(({ tablename }) => tablename).sort();
    };
    await pgvectorMemory(pool, "help");
    assert.deepEqual(await tables(), [...TABLES, "agentfold_memory_layout"].sort());
    assert.equal(await postgresStore(pool).append("a", 0, ["x"]), true);
  });

  await check("says what a role needs that may not create the extension", async (t) => {
    const limited = await connectAs(t, "limited");
    await pool.query("GRANT CREATE ON SCHEMA public TO limited");
    await assert.rejects(pgvectorMemory(limited, "help"), {
      code: "store",
      message: /Have a superuser run CREATE EXTENSION vector/,
    });
    await pool.query("CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions");
    await assert.rejects(pgvectorMemory(limited, "help"), { message: /schema extensions.*search_path/ });
    await pool.query("ALTER EXTENSION vector SET SCHEMA public");
    assert.deepEqual(await (await pgvectorMemory(limited, "help")).search("refund"), []);
  });

  await check("hides expired documents from a role that may only read", async (t) => {
    const expiresAt = Date.now() + HOUR_MS;
    const writer = await pgvectorMemory(pool, "help");
    await writer.add([
      { id: "kept", text: "refund" },
      { id: "expired", text: "refund", vector: [1, 2], expiresAt },
    ]);
    const client = await connectAs(t, "reader");
    await pool.query("GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader");
    const reader = await pgvectorMemory(client, "help");
    t.mock.method(Date, "now", () => expiresAt);
    // The vector would be refused if the expired one's length still counted.
    assert.deepEqual(idsOf(await reader.search("refund", { vector: [1, 2, 3] })), ["kept"]);
    assert.deepEqual(await listIds(reader), ["kept"]);
    assert.equal(await reader.get("expired"), undefined);
  });

  await check("opens tables in layout 1, and refuses a newer layout", async () => {
    await pool.query(await readFile(LAYOUT_1, "utf8"));
    const memory = await pgvectorMemory(pool, "help");
    const options = { where: { topic: "money" }, readScopes: ["staff"] };
    const refunds = { id: "refunds", text: "Refunds take a week. 退款", scopes: ["staff"], title: "Returns" };
    assert.deepEqual(await memory.get("refunds"), { ...refunds, metadata: { topic: "money" } });
    assert.deepEqual(idsOf(await memory.search("refunded", options)), ["refunds"]);
    assert.deepEqual(idsOf(await memory.search("", { vector: [0, 1] })), ["shipping"]);

    // If this fails, the terms have changed, and TERMS_VERSION must be raised.
    const termsInUse = `
      SELECT terms::text FROM agentfold_memory_terms
      WHERE analyzer = (SELECT max(analyzer) FROM agentfold_memory_terms) ORDER BY 1`;
    const { rows } = await pool.query(termsInUse);
    const { documents } = await memory.list();
    await memory.clear();
    await memory.add(documents);
    assert.deepEqual((await pool.query(termsInUse)).rows, rows);

    await pool.query("UPDATE agentfold_memory_layout SET version = 2");
    await assert.rejects(pgvectorMemory(pool, "help"), { code: "store", message: /newer release/ });
  });

  await check("has no password and no text in an error", async (t) => {
    const refused = Object.assign(new URL(url), { password: "wrong-secret" });
    const memory = await pgvectorMemory(pool, "help");
    await pool.query("ALTER TABLE agentfold_memory_texts ADD CHECK (content = '')");
    const failures = [
      () => pgvectorMemory(connect(t, refused.href), "help"),
      () => memory.add([{ id: "a", text: "a secret" }]),
    ];
    for (const fail of failures) {
      const error = await fail().catch((thrown) => thrown);
      assert.match(`${error.code}: ${error.message}`, /^store: .*(authentication failed|check constraint)/);
      assert.doesNotMatch(inspect(error, { depth: null, showHidden: true }), /secret/);
    }
    assert.deepEqual(await countRows(pool), [0, 0, 0, 0]);
  });

  await check("loads the search engine by itself, in Node and in a bundle", async () => {
    async function main({ program, url }) {
      const { default: pg } = await import("pg");
      const { findRefunds } = await import(program);
      console.log(...(await findRefunds(new pg.Pool({ connectionString: url, allowExitOnIdle: true }))));
    }
    const { stdout } = await runProgram(main, { program: PROGRAM.href, url });
    assert.equal(stdout, "refunds\n");

    const code = Buffer.from((await bundle(PROGRAM))["main.js"]).toString("base64");
    const { findRefunds } = await import(`data:text/javascript;base64,${code}`);
    assert.deepEqual(await findRefunds(pool), ["refunds"]);
  });
});

test("a Worker's bundle of pgvectorMemory has the search engine as a module", async () => {
  assert.ok("search.wasm" in (await bundle(PROGRAM, WORKER_BUNDLING)));
});

test("pgvectorMemory says what to do on a server without pgvector", async (t) => {
  const database = new PGlite();
  t.after(() => database.close());
  await assert.rejects(pgvectorMemory(database, "help"), {
    code: "store",
    message: /does not have the extension pgvector\. Install it/,
  });
  const { rows } = await database.query("SELECT FROM pg_tables WHERE schemaname = 'public'");
  assert.deepEqual(rows, []);
});

test("pgvectorMemory refuses a wrong client", async () => {
  await assert.rejects(pgvectorMemory("postgres://user:secret@127.0.0.1", "help"), {
    code: "invalid_config",
    message: /^[^@]*pg Pool$/,
  });
});
