// Small texts beside a log, such as its notes and its title. Each is one file with a checksum, and is replaced whole.

import { randomUUID } from "node:crypto";
import { link, open, readFile, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { decodeLine, encodeLine } from "./batch.js";
import { hasCode, syncDirectory, unlessMissing } from "./disk.js";
import { discardDraft } from "./drafts.js";

export async function readText(path: string): Promise<string | undefined> {
  const line = await unlessMissing(readFile(path, "utf8"));
  return line === undefined ? undefined : decodeLine<string>(path, line);
}

/**
 * Stores what `choose` gives, if anything, and tells whether it did. The draft is made before `choose` is called:
 * a `delete` after that takes the draft away with the log, so no text of that log can outlive it.
 */
export async function writeText(
  path: string,
  mode: "create" | "replace",
  choose: () => Promise<string | undefined>,
): Promise<boolean> {
  const draft = `${path}.${randomUUID()}.draft`;
  const file = await unlessMissing(open(draft, "wx"));
  if (!file) return false;
  try {
    const text = await choose();
    if (text === undefined) return false;
    await file.writeFile(encodeLine(text));
    await file.sync();
    await (mode === "create" ? link : rename)(draft, path);
    await unlessMissing(syncDirectory(dirname(path)));
    return true;
  } catch (error) {
    if (hasCode(error, "ENOENT", "EEXIST")) return false;
    throw error;
  } finally {
    await file.close();
    await discardDraft(draft);
  }
}

export async function removeText(path: string): Promise<void> {
  await rm(path, { force: true });
  await unlessMissing(syncDirectory(dirname(path)));
}
