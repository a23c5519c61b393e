// A lock between processes: a symbolic link that points to its owner's process id. Creating a link
// is atomic, so a lock never exists without its owner's name.

import { readlink, rm, symlink } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { say } from "./status.mjs";

const POLL_MS = 250;

/** Runs `work` while holding the lock at `path`. A lock whose owner has died is taken over. */
export async function withLock(path, work) {
  await acquire(path);
  try {
    return await work();
  } finally {
    await rm(path, { force: true });
  }
}

async function acquire(path) {
  let announced = false;
  while (!(await tryToCreate(path))) {
    const owner = await ownerOf(path);
    if (owner === undefined) continue;
    if (!isRunning(owner)) {
      await rm(path, { force: true });
      continue;
    }
    if (!announced) say(`Waiting for process ${owner}, which holds ${path}`);
    announced = true;
    await sleep(POLL_MS);
  }
}

async function tryToCreate(path) {
  try {
    await symlink(String(process.pid), path);
    return true;
  } catch (error) {
    if (error.code === "EEXIST") return false;
    throw error;
  }
}

/** Undefined if the lock has just been released. */
async function ownerOf(path) {
  try {
    return Number(await readlink(path));
  } catch (error) {
    if (error.code === "ENOENT") return undefined;
    throw error;
  }
}

function isRunning(pid) {
  try {
    // Signal 0 is not delivered: it only asks whether the process exists.
    process.kill(pid, 0);
    return true;
  } catch (error) {
    return error.code === "EPERM";
  }
}
