// Each entry of the cache is a directory. It counts as installed once it holds a marker, which is
// written last. Building elsewhere and renaming would not do: a conda environment cannot be moved.

import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { withLock } from "./lock.mjs";
import { cacheDirectory } from "./paths.mjs";

const MARKER = ".complete";

/** An entry that must be outside the cache directory has an absolute path as its name. */
export function cachePath(name) {
  return resolve(cacheDirectory, name);
}

/** Where an entry keeps its programs, whichever source they came from. */
export function cachedBin(name) {
  return join(cachePath(name), "bin");
}

export function isCached(name) {
  return existsSync(join(cachePath(name), MARKER));
}

/**
 * Gives the directory of the entry `name`. If the entry is missing or was left unfinished,
 * `install(directory)` must first create and fill that directory.
 */
export async function ensureCached(name, install) {
  const directory = cachePath(name);
  if (isCached(name)) return directory;

  await mkdir(dirname(directory), { recursive: true });
  await withLock(`${directory}.lock`, async () => {
    // The process that held the lock before may have done the work.
    if (isCached(name)) return;
    await rm(directory, { recursive: true, force: true });
    await install(directory);
    await writeFile(join(directory, MARKER), "");
  });
  return directory;
}
