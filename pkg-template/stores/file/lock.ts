// A lock is a directory with one file in it, named for its holder. It is taken by renaming such a directory
// into place, which fails while another is there. A holder is removed by its own unique name, so two that
// find the same dead holder cannot remove each other.

import { mkdir, rename, rm, rmdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { attempt } from "../failures.js";
import { exists, hasCode, makeSyncedDirectory, namesIn } from "./disk.js";
import { isAlive, newHolder } from "./holder.js";

const OCCUPIED = process.platform === "win32" ? ["ENOTEMPTY", "EEXIST", "EPERM"] : ["ENOTEMPTY", "EEXIST"];

export async function takeLock(lock: string): Promise<(() => Promise<void>) | undefined> {
  for (const holder of await namesIn(lock)) {
    if (await isAlive(holder)) return undefined;
    await vacate(lock, holder);
  }
  const holder = await newHolder();
  if (!(await occupy(lock, holder))) return undefined;
  return () => attempt("release a lock", () => vacate(lock, holder));
}

async function occupy(lock: string, holder: string): Promise<boolean> {
  const locks = dirname(lock);
  // Locks need not survive a loss of power, but this may be what creates the store's own directory.
  if (!(await exists(locks))) await makeSyncedDirectory(locks);
  const claim = join(locks, `${holder}.claim`);
  await mkdir(claim);
  try {
    await writeFile(join(claim, holder), "");
    await rename(claim, lock);
    return true;
  } catch (error) {
    await rm(claim, { recursive: true, force: true });
    if (hasCode(error, ...OCCUPIED)) return false;
    throw error;
  }
}

async function vacate(lock: string, holder: string): Promise<void> {
  await rm(join(lock, holder), { force: true });
  try {
    await rmdir(lock);
  } catch (error) {
    // Another has removed it or taken it already.
    if (!hasCode(error, "ENOENT", ...OCCUPIED)) throw error;
  }
}
