import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { watch } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { fileStore } from "agentfold/stores/file";
import { temporaryDirectory } from "../support/directory.mjs";
import { said } from "../support/store-checks.mjs";
import { readNote } from "../support/store-internals.mjs";

const PROGRAM = new URL("fixtures/file-store-process.mjs", import.meta.url);

async function startProcess(t, directory) {
  const child = fork(PROGRAM, [directory], { execArgv: [] });
  const exited = once(child, "exit");
  const failure = exited.then(([code]) => assert.fail(`The process ended with ${code} and no answer.`));
  const answer = async () => (await Promise.race([once(child, "message"), failure]))[0];
  const kill = () => {
    child.kill("SIGKILL");
    return exited;
  };
  t.after(kill);
  await answer();
  return {
    kill,
    ask(task, input) {
      child.send({ task, ...input });
      return answer();
    },
  };
}

function startProcesses(t, directory, count) {
  return Promise.all(Array.from({ length: count }, () => startProcess(t, directory)));
}

/** Settles when a file in the store's only log is next written to. */
async function nextWrite(directory) {
  const [name] = await readdir(join(directory, "logs"));
  const watcher = watch(join(directory, "logs", name));
  await new Promise((resolve) => watcher.on("change", (kind) => kind === "change" && resolve()));
  watcher.close();
}

test("processes that race to append lose nothing, repeat nothing and split no batch", async (t) => {
  const directory = await temporaryDirectory(t);
  const writers = await startProcesses(t, directory, 4);
  const count = 15;
  await Promise.all(writers.map((writer, name) => writer.ask("compete", { name, count })));

  const records = await fileStore(directory).load("a");
  for (let at = 0; at < records.length; at += 2) assert.equal(records[at], records[at + 1]);
  for (const name of writers.keys()) {
    const own = records.filter((record) => record.startsWith(`${name} `));
    const expected = Array.from({ length: count * 2 }, (_, at) => `${name} ${Math.floor(at / 2)}`);
    assert.deepEqual(own, expected);
  }
});

test("processes that race to append, load and delete never see a broken log", async (t) => {
  const writers = await startProcesses(t, await temporaryDirectory(t), 3);
  const churn = (writer, index) => writer.ask("churn", { batchSize: index + 1, rounds: 80 });
  assert.deepEqual(await Promise.all(writers.map(churn)), [[], [], []]);
});

test("processes that race to change a note lose no change", async (t) => {
  const directory = await temporaryDirectory(t);
  const writers = await startProcesses(t, directory, 3);
  await Promise.all(writers.map((writer) => writer.ask("countInNote", { count: 15 })));
  assert.equal(await readNote(fileStore(directory), "a", "n"), "x".repeat(45));
});

test("processes that backfill the index at once each list everything", async (t) => {
  const directory = await temporaryDirectory(t);
  const conversations = [];
  for (let date = 30; date > 0; date--) {
    await fileStore(directory).append(`id ${date}`, 0, [said(0, date, `Hi ${date}`)]);
    conversations.push({ id: `id ${date}`, title: `Hi ${date}`, updatedAt: date });
  }
  await rm(join(directory, "index"), { recursive: true });
  const readers = await startProcesses(t, directory, 3);
  for (const page of await Promise.all(readers.map((reader) => reader.ask("list")))) {
    assert.deepEqual(page, { conversations });
  }
});

test("a process that is killed while it appends leaves whole batches, and the next goes on", async (t) => {
  const directory = await temporaryDirectory(t);
  const size = 1_000_000;
  for (let round = 0; round < 4; round++) {
    const writer = await startProcess(t, directory);
    const acknowledged = await writer.ask("appendForever", { size });
    await nextWrite(directory);
    await writer.kill();

    const records = await fileStore(directory).load("a");
    assert.ok(records.length >= acknowledged);
    assert.equal(records.length % 2, 0);
    assert.ok(records.every((record, position) => record === String(position).padEnd(size)));
  }
});

test("when a lock's holder is killed, exactly one of the processes that ask gets it", async (t) => {
  const directory = await temporaryDirectory(t);
  let contenders = await startProcesses(t, directory, 5);
  while (contenders.length > 0) {
    const outcomes = await Promise.all(contenders.map((contender) => contender.ask("lock")));
    assert.equal(outcomes.filter(Boolean).length, 1);
    assert.equal(await fileStore(directory).lock("a"), undefined);
    await contenders[outcomes.indexOf(true)].kill();
    contenders = contenders.filter((_, index) => !outcomes[index]);
  }
  assert.equal(typeof (await fileStore(directory).lock("a")), "function");
});
