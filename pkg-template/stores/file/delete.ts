import { randomUUID } from "node:crypto";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { exists, namesIn, syncDirectory, unlessMissing } from "./disk.js";

const SUFFIX = ".deleted-log";

/** Moves the log into `trash` first, so that neither a reader nor a crash can meet half of it. */
export async function deleteLog(log: string, trash: string): Promise<void> {
  if (await exists(log)) {
    await mkdir(trash, { recursive: true });
    await unlessMissing(rename(log, join(trash, randomUUID() + SUFFIX)));
    await syncDirectory(dirname(log));
  }
  // This also finishes the work of any `delete` that crashed.
  for (const name of await namesIn(trash)) {
    if (name.endsWith(SUFFIX)) await rm(join(trash, name), { recursive: true, force: true, maxRetries: 3 });
  }
}
