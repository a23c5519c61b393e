// What the file store reads, and how it mends what it keeps beside its logs.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { conversations } from "agentfold/stores";
import { fileStore } from "agentfold/stores/file";
import { encodeBatch } from "../node_modules/agentfold/pkg/stores/file/batch.js";
import { logPath } from "../node_modules/agentfold/pkg/stores/file/paths.js";
import { temporaryDirectory } from "../support/directory.mjs";
import {
  checkBackfill,
  readAsRequest,
  said,
  storeSecrets,
  UNINDEXED_LOGS,
} from "../support/store-checks.mjs";
import { numbered } from "../support/store-conformance.mjs";
import { extrasOf } from "../support/store-internals.mjs";

const ID = '["ann","a"]';

const messages = (count) => numbered(count).map((text, position) => said(position, 1, text.padEnd(200)));

/** Writes only batches, as the first release did, and without syncing each. */
function writeLog(directory, id, records, batchSize) {
  const log = logPath(directory, id);
  mkdirSync(log, { recursive: true });
  for (let position = 0; position < records.length; position += batchSize) {
    const batch = encodeBatch({ id, position, records: records.slice(position, position + batchSize) });
    writeFileSync(join(log, `${position / batchSize}.batch`), batch);
  }
  return log;
}

/** The `calls` to the file system that `work` makes, where each listed name counts as one, and the `bytes` it reads. */
async function costOf(t, work) {
  const cost = { calls: 0, bytes: 0 };
  function count(holder, name, add = () => {}) {
    const original = holder[name];
    t.mock.method(holder, name, async function (...args) {
      cost.calls++;
      const result = await original.apply(this, args);
      add(result);
      return result;
    });
  }
  count(fs, "stat");
  count(fs, "readdir", (names) => (cost.calls += names.length));
  count(fs, "readFile", (text) => (cost.bytes += text.length));
  count(fs, "open", (file) => count(file, "read", ({ bytesRead }) => (cost.bytes += bytesRead)));
  syncBuiltinESMExports();
  await work();
  t.mock.reset();
  syncBuiltinESMExports();
  return cost;
}

async function filesIn(directory) {
  const paths = (await fs.readdir(directory, { recursive: true })).map((path) => join(directory, path));
  const isFile = await Promise.all(paths.map(async (path) => (await fs.stat(path)).isFile()));
  return paths.filter((_, index) => isFile[index]);
}

for (const [shape, batchSize] of Object.entries({ "small batches": 4, "one batch": 40_000 })) {
  test(`a request to a log of ${shape} costs about the same in a store a hundred times the size`, async (t) => {
    const costs = [];
    for (const size of [400, 40_000]) {
      const directory = await temporaryDirectory(t);
      writeLog(directory, ID, messages(size), batchSize);
      for (const owner of numbered(size / 200))
        writeLog(directory, JSON.stringify([owner, "a"]), messages(1), 1);
      await extrasOf(fileStore(directory)).addKeys(ID, numbered(size / 4));
      await readAsRequest(fileStore(directory), ID);
      costs.push(await costOf(t, () => readAsRequest(fileStore(directory), ID)));
    }
    t.diagnostic(JSON.stringify(costs));
    for (const measure of ["calls", "bytes"]) {
      assert.ok(costs[0][measure] > 0 && costs[1][measure] < costs[0][measure] * 1.25, JSON.stringify(costs));
    }
  });
}

test("a large record is read only when it is asked for", async (t) => {
  const store = fileStore(await temporaryDirectory(t));
  await store.append(ID, 0, [said(0, 1, "x".repeat(3_000_000)), said(1, 1, "Beside it")]);
  await store.append(ID, 2, [said(2, 1, "After it")]);
  const { bytes } = await costOf(t, async () => {
    const log = await extrasOf(store).openLog(ID);
    for (const position of [2, 1]) await log.at(position);
    await conversations(store, "ann").list();
  });
  assert.ok(bytes < 20_000, String(bytes));
});

/** A log of one large batch, which has been read once. */
async function importedLog(t) {
  const directory = await temporaryDirectory(t);
  const records = messages(400);
  const log = writeLog(directory, ID, records, 400);
  const read = async (position) => (await extrasOf(fileStore(directory)).openLog(ID)).at(position);
  await read(0);
  return { records, read, batch: join(log, "0.batch"), offsets: join(log, "0.offsets") };
}

for (const [fault, inflict] of Object.entries({
  "cut short": (path) => fs.truncate(path, 100),
  zeroed: (path) => fs.writeFile(path, Buffer.alloc(400 * 32)),
  overwritten: (path) => fs.writeFile(path, Buffer.alloc(400 * 32, "offsets")),
  shifted: async (path) => fs.writeFile(path, Buffer.concat([Buffer.alloc(32), await fs.readFile(path)])),
  "not writable": (path) => fs.rm(path).then(() => fs.symlink("missing/file", path)),
})) {
  test(`a large batch is read rightly though its offsets are ${fault}`, async (t) => {
    const { records, read, offsets } = await importedLog(t);
    await inflict(offsets);
    for (const position of [399, 200]) assert.equal(await read(position), records[position]);
  });
}

test("a record that is changed in a large batch is reported, with or without offsets", async (t) => {
  const { read, batch, offsets } = await importedLog(t);
  await fs.writeFile(batch, (await fs.readFile(batch, "utf8")).replace('"200 ', '"999 '));
  await assert.rejects(read(200), { code: "store", message: /is damaged/ });
  await fs.rm(offsets);
  await assert.rejects(read(0), { code: "store", message: /is damaged/ });
});

test("what the first release stored is listed, though one log is damaged", async (t) => {
  const directory = await temporaryDirectory(t);
  for (const [id, records] of Object.entries(UNINDEXED_LOGS)) writeLog(directory, id, records, 2);
  await fs.truncate(join(writeLog(directory, ID, messages(2), 1), "1.batch"), 20);
  await checkBackfill(() => fileStore(directory));
});

test("a crash between an append and its entry in the index loses neither date nor title", async (t) => {
  const directory = await temporaryDirectory(t);
  await fileStore(directory).append(ID, 0, [said(0, 5, "Hi")]);
  for (const path of await filesIn(join(directory, "index"))) await fs.truncate(path);
  await fs.rm(join(logPath(directory, ID), "title"));
  assert.deepEqual(await conversations(fileStore(directory), "ann").list(), {
    conversations: [{ id: "a", title: "Hi", updatedAt: 5 }],
  });
});

test("a crash between a delete and its entry in the index lists nothing", async (t) => {
  const directory = await temporaryDirectory(t);
  await fileStore(directory).append(ID, 0, [said(0, 5, "Hi")]);
  await fs.rm(logPath(directory, ID), { recursive: true });
  assert.deepEqual(await conversations(fileStore(directory), "ann").list(), { conversations: [] });
});

test("the last key is not added if another could not be", async (t) => {
  const directory = await temporaryDirectory(t);
  const { addKeys, hasKey } = extrasOf(fileStore(directory));
  await addKeys(ID, ["blocked"]);
  const [path] = await filesIn(directory);
  await fs.rm(path).then(() => fs.mkdir(path));
  await assert.rejects(addKeys(ID, ["last", "blocked", "last"]), { code: "store" });
  assert.equal(await hasKey(ID, "last"), false);
});

test("a deleted conversation leaves no text in any file", async (t) => {
  const directory = await temporaryDirectory(t);
  const everything = async () =>
    String(await Promise.all((await filesIn(directory)).map((it) => fs.readFile(it))));
  const remove = await storeSecrets(fileStore(directory));
  assert.match(await everything(), /Secret/);
  await remove();
  assert.doesNotMatch(await everything(), /Secret|ann/);
});

test("a store that is only read creates no directory", async (t) => {
  const parent = await temporaryDirectory(t);
  const store = fileStore(join(parent, "store"));
  assert.deepEqual(await conversations(store).list(), { conversations: [] });
  assert.equal(await conversations(store).rename("a", "Title"), false);
  assert.deepEqual(await fs.readdir(parent), []);
});
