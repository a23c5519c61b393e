// An append writes and syncs a draft, and then links it under the next batch's name. A link is atomic and
// fails if the name is taken, so it is both the commit and the compare-and-set, and needs no lock.

import { link } from "node:fs/promises";
import { type Batch, batchPath, encodeBatch, readHeader, searchBatchCount } from "./batch.js";
import { exists, hasCode, makeSyncedDirectory, syncDirectory, unlessMissing, writeSynced } from "./disk.js";
import { discardDraft, newDraftPath } from "./drafts.js";

/** An attempt is repeated only if another caller removed its files, so this many mean a lasting fault. */
const MOST_ATTEMPTS = 20;

export async function appendToLog(log: string, batch: Batch): Promise<boolean> {
  if (!Number.isSafeInteger(batch.position) || batch.position < 0) return false;
  for (let attempts = 1; ; attempts++) {
    try {
      return await tryToAppend(log, batch);
    } catch (error) {
      if (!hasCode(error, "ENOENT") || attempts === MOST_ATTEMPTS) throw error;
    }
  }
}

async function tryToAppend(log: string, batch: Batch): Promise<boolean> {
  if (batch.records.length === 0) return (await nextIndex(log, batch.position)) !== undefined;
  if (batch.position === 0) await makeSyncedDirectory(log);
  else if (!(await exists(log))) return false;

  // Written before the position is checked: a `delete` after the check takes the draft away with the log,
  // so it cannot be linked into a new log of the same id.
  const draft = newDraftPath(log, batch.position);
  try {
    await writeSynced(draft, encodeBatch(batch));
    const index = await nextIndex(log, batch.position);
    if (index === undefined) return false;
    await link(draft, batchPath(log, index));
  } catch (error) {
    if (hasCode(error, "EEXIST")) return false;
    throw error;
  } finally {
    await discardDraft(draft);
  }
  await unlessMissing(syncDirectory(log));
  return true;
}

/** The index of the batch to come, or `undefined` unless the log has `position` records. */
async function nextIndex(log: string, position: number): Promise<number | undefined> {
  const index = await searchBatchCount(log, position);
  const last = index > 0 ? await readHeader(batchPath(log, index - 1)) : undefined;
  const length = last ? last.position + last.count : 0;
  if (length !== position) return undefined;
  // To fill the place of a lost batch would hide the damage.
  return (await exists(batchPath(log, index + 1))) ? undefined : index;
}
