import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { copyFile, cp, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { fileStore } from "agentfold/stores/file";
import { temporaryDirectory } from "../support/directory.mjs";
import { checkStoredExample } from "../support/store-checks.mjs";
import { extrasOf } from "../support/store-internals.mjs";

const NAME = createHash("sha256").update("a", "utf16le").digest("hex");

/** A store whose log "a" has three batches of one record. */
async function filledStore(t) {
  const directory = await temporaryDirectory(t);
  const store = fileStore(directory);
  for (const [position, record] of ["zero", "one", "two"].entries())
    await store.append("a", position, [record]);
  const log = join(directory, "logs", NAME);
  return { store, directory, log, batch: (index) => join(log, `${index}.batch`) };
}

async function edit(path, change) {
  await writeFile(path, change(await readFile(path, "utf8")));
}

async function readBackwards(store) {
  const log = await extrasOf(store).openLog("a");
  for (let position = log.length - 1; position >= 0; position--) await log.at(position);
}

async function contents(directory) {
  const names = await readdir(directory);
  return Promise.all(names.map(async (name) => [name, await readFile(join(directory, name), "utf8")]));
}

test("a directory in layout 1 opens, and can be appended to", async (t) => {
  const directory = await temporaryDirectory(t);
  await cp(new URL("fixtures/file-layout-1", import.meta.url), directory, { recursive: true });
  const store = fileStore(directory);
  assert.deepEqual(await store.list(), ["../Chat 🌍"]);
  assert.equal(await store.append("../Chat 🌍", 3, ["new"]), true);
  assert.deepEqual(await store.load("../Chat 🌍"), ["first", "line\nbreak", "\ud800", "new"]);
});

test("a directory in layout 1 that has an index, notes and keys opens", async (t) => {
  const directory = await temporaryDirectory(t);
  await cp(new URL("fixtures/file-layout-1-indexed", import.meta.url), directory, { recursive: true });
  await checkStoredExample(fileStore(directory));
});

test("no id leads out of the directory", async (t) => {
  const parent = await temporaryDirectory(t);
  const store = fileStore(join(parent, "store"));
  for (const id of ["../x", "../../x", join(parent, "x")]) await store.append(id, 0, ["x"]);
  assert.deepEqual(await readdir(parent), ["store"]);
  assert.deepEqual(await readdir(join(parent, "store")), ["logs"]);
});

test("a torn write is passed over, and removed once the log has grown past it", async (t) => {
  const { store, log } = await filledStore(t);
  await writeFile(join(log, "3.torn.draft"), "agentfold-log 1\n12ab");
  assert.deepEqual(await store.load("a"), ["zero", "one", "two"]);
  assert.equal(await store.append("a", 3, ["three"]), true);
  assert.deepEqual(await store.load("a"), ["zero", "one", "two", "three"]);
  assert.deepEqual((await readdir(log)).sort(), ["0.batch", "1.batch", "2.batch", "3.batch"]);
});

for (const [damage, inflict] of Object.entries({
  "a changed record": (batch) => edit(batch(1), (text) => text.replace('"one"', '"uno"')),
  "a changed header": (batch) => edit(batch(1), (text) => text.replace('"count":1', '"count":2')),
  "a committed batch that is cut short": (batch) => edit(batch(2), (text) => text.slice(0, -4)),
  "an emptied batch": (batch) => writeFile(batch(2), ""),
  "a lost batch": (batch) => rm(batch(1)),
  "a lost first batch": (batch) => rm(batch(0)),
  "a batch in another's place": (batch) => copyFile(batch(0), batch(1)),
})) {
  test(`${damage} is reported and never overwritten`, async (t) => {
    const { store, log, batch } = await filledStore(t);
    await inflict(batch);
    const before = await contents(log);
    await assert.rejects(store.load("a"), { code: "store", message: new RegExp(`${NAME}.* is damaged`) });
    await assert.rejects(readBackwards(store), { code: "store", message: /is damaged/ });
    for (const position of [0, 1, 2]) await store.append("a", position, ["over"]).catch(() => {});
    assert.deepEqual(await contents(log), before);
  });
}

test("a newer layout is neither read nor appended to", async (t) => {
  const { store, batch } = await filledStore(t);
  await edit(batch(2), (text) => text.replace("agentfold-log 1", "agentfold-log 2"));
  await assert.rejects(store.load("a"), { code: "store", message: /newer release/ });
  await assert.rejects(store.append("a", 3, ["x"]), { code: "store", message: /newer release/ });
});

test("an append reads no batch but the last", async (t) => {
  const { store, directory, batch } = await filledStore(t);
  for (const index of [0, 1]) await writeFile(batch(index), "unreadable");
  assert.equal(await fileStore(directory).append("a", 3, ["three"]), true);
  assert.equal(await store.append("a", 4, ["four"]), true);
});

test("a deleted log leaves no file behind", async (t) => {
  const { store, directory } = await filledStore(t);
  await store.delete("a");
  assert.deepEqual((await readdir(directory, { recursive: true })).sort(), ["deleted", "logs"]);
});

test("a failure of the file system is a store error with its cause", async (t) => {
  const file = join(await temporaryDirectory(t), "file");
  await writeFile(file, "");
  await assert.rejects(fileStore(file).append("a", 0, ["x"]), (error) => {
    assert.deepEqual([error.code, error.cause.code], ["store", "ENOTDIR"]);
    return true;
  });
});

test("a lock whose pid has gone to a later process is free", {
  skip: process.platform !== "linux" && "it needs Linux",
}, async (t) => {
  const { store, directory } = await filledStore(t);
  const lock = join(directory, "locks", NAME);
  await mkdir(lock, { recursive: true });
  await writeFile(join(lock, `${process.pid}.earlier-birth.nonce`), "");
  assert.equal(typeof (await store.lock("a")), "function");
});
