// A set of keys is a few files of hashes, which are only appended to. A look-up reads one of them.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { makeSyncedDirectory, syncDirectory, unlessMissing, writeSynced } from "./disk.js";
import { fileName } from "./paths.js";

/** With 10,000 keys a file is about one page of the disk. More files would mean more syncs for a long list. */
const FILES = 64;
const HASH_LENGTH = 24;

export async function hasKey(log: string, key: string): Promise<boolean> {
  const { file, line } = placeOf(key);
  const lines = await unlessMissing(readFile(join(log, "keys", file), "latin1"));
  return lines?.includes(line) ?? false;
}

export async function addKeys(log: string, keys: string[]): Promise<void> {
  const last = keys.at(-1);
  if (last === undefined) return;
  const directory = join(log, "keys");
  const others = keys.filter((key) => key !== last);
  await makeSyncedDirectory(directory);
  // A directory that is missing has been deleted since, and these keys with it.
  if (others.length > 0) await unlessMissing(appendKeys(directory, others));
  await unlessMissing(appendKeys(directory, [last]));
}

async function appendKeys(directory: string, keys: string[]): Promise<void> {
  const texts = new Map<string, string>();
  for (const { file, line } of keys.map(placeOf)) texts.set(file, (texts.get(file) ?? "") + line);
  await Promise.all(Array.from(texts, ([file, text]) => writeSynced(join(directory, file), text, "a")));
  await syncDirectory(directory);
}

/** A line starts with its break, so that one which a crash cut short does not spoil the next. */
function placeOf(key: string): { file: string; line: string } {
  const hash = fileName(key);
  const file = Number.parseInt(hash.slice(-2), 16) % FILES;
  return { file: String(file), line: `\n${hash.slice(0, HASH_LENGTH)}` };
}
