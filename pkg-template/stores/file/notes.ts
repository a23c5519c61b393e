import { join } from "node:path";
import { makeSyncedDirectory } from "./disk.js";
import { takeLock } from "./lock.js";
import { fileName, lockPath, logPath } from "./paths.js";
import { readText, removeText, writeText } from "./texts.js";

export function readNote(root: string, id: string, name: string): Promise<string | undefined> {
  return readText(notePath(root, id, name));
}

export async function swapNote(
  root: string,
  id: string,
  name: string,
  old: string | undefined,
  text: string | undefined,
): Promise<boolean> {
  // A run holds the log's own lock, so the notes have another.
  const release = await takeLock(`${lockPath(root, id)}.notes`);
  if (!release) return false;
  try {
    const path = notePath(root, id, name);
    const isCurrent = async () => (await readText(path)) === old;
    if (text === undefined) {
      if (!(await isCurrent())) return false;
      await removeText(path);
      return true;
    }
    if (old === undefined) await makeSyncedDirectory(logPath(root, id));
    return await writeText(path, "replace", async () => ((await isCurrent()) ? text : undefined));
  } finally {
    await release();
  }
}

function notePath(root: string, id: string, name: string): string {
  return join(logPath(root, id), `note-${fileName(name)}`);
}
