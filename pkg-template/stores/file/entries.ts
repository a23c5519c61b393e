// The index of conversations. Each owner has a directory, with a file for each conversation that says when it was
// last written. A title is text of the conversation, so it is kept in the log's directory and deleted with it.
//
// An entry's file is made before its log, and filled afterwards. One that is empty or torn is filled from the log.

import { readFile, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { ConversationIndex, IndexEntry, ListPlace } from "../../bridge/store-extras.js";
import { attempt, skipUnreadableLog } from "../failures.js";
import { entryAfter, titleIn, titleOfLog } from "../index-entry.js";
import { groupOf } from "../log-ids.js";
import { placesAfter } from "../pages.js";
import { lastDateIn } from "../records.js";
import { appendToLog } from "./append.js";
import { type Batch, batchPath, firstHeader } from "./batch.js";
import { exists, makeSyncedDirectory, namesIn, syncDirectory, unlessMissing } from "./disk.js";
import { openLog } from "./open-log.js";
import { fileName, isFileName, logPath, logsPath } from "./paths.js";
import { readText, writeText } from "./texts.js";

const PARALLEL_READS = 32;

export function conversationIndex(root: string): ConversationIndex {
  return {
    list: (group, after, limit) => attempt("list the conversations", () => list(root, group, after, limit)),
    rename: (id, title) => attempt("rename a conversation", () => rename(logPath(root, id), id, title)),
  };
}

export async function appendAndIndex(root: string, batch: Batch): Promise<boolean> {
  const { id, position, records } = batch;
  const log = logPath(root, id);
  // The empty title spares a search for one.
  const entry = entryAfter(id, records, "");
  if (!entry) return appendToLog(log, batch);

  // A new store has nothing to backfill.
  if (position === 0 && !(await exists(logsPath(root)))) await createEmpty(completePath(root));
  if (position === 0) await createEmpty(entryPath(root, id));
  if (!(await appendToLog(log, batch))) return false;
  try {
    const isFilled = position === 0 || Boolean((await unlessMissing(stat(entryPath(root, id))))?.size);
    if (!isFilled) await createEmpty(entryPath(root, id));
    await (isFilled ? addTitleFromBatch(log, batch) : addTitleFromLog(log, id));
    await writePlace(root, entry);
  } catch {
    // The records are stored, so the append has succeeded. The next one mends the entry.
  }
  return true;
}

/** Call it once the log is deleted. */
export async function removeEntry(root: string, id: string): Promise<void> {
  if (groupOf(id) === undefined) return;
  await rm(entryPath(root, id), { force: true });
  // Another process may have started the log again.
  if (await hasLog(logPath(root, id))) await createEmpty(entryPath(root, id));
}

async function list(root: string, group: string, after: ListPlace | undefined, limit: number) {
  await backfill(root);
  const directory = groupPath(root, group);
  const paths = (await namesIn(directory)).filter(isFileName).map((name) => join(directory, name));
  const places: ListPlace[] = [];
  while (paths.length > 0) {
    const read = await Promise.all(paths.splice(-PARALLEL_READS).map((path) => readPlace(root, path)));
    places.push(...read.filter((place) => place !== undefined));
  }

  const entries: IndexEntry[] = [];
  for (const place of placesAfter(places, after)) {
    if (entries.length === limit) break;
    const log = logPath(root, place.logId);
    const title = await readText(titlePath(log)).catch(skipUnreadableLog);
    // A crash, or an append that raced with a delete, can leave an entry without a log.
    if (title !== undefined || (await hasLog(log))) entries.push({ ...place, title });
  }
  return entries;
}

function rename(log: string, id: string, title: string): Promise<boolean> {
  return writeText(titlePath(log), "replace", async () => {
    return (await lastDateOf(log, id)) === undefined ? undefined : title;
  });
}

/** Makes an empty entry for each log. Each step can be repeated, so a crash or a second process does no harm. */
async function backfill(root: string): Promise<void> {
  if (await exists(completePath(root))) return;
  const names = (await namesIn(logsPath(root))).filter(isFileName);
  for (const name of names) {
    const header = await firstHeader(join(logsPath(root), name)).catch(skipUnreadableLog);
    if (header && groupOf(header.id) !== undefined) await createEmpty(entryPath(root, header.id));
  }
  if (names.length > 0) await createEmpty(completePath(root));
}

async function readPlace(root: string, path: string): Promise<ListPlace | undefined> {
  const text = (await unlessMissing(readFile(path, "utf8"))) ?? "";
  try {
    return JSON.parse(text) as ListPlace;
  } catch {
    return fillEntry(root, join(logsPath(root), basename(path))).catch(skipUnreadableLog);
  }
}

async function fillEntry(root: string, log: string): Promise<ListPlace | undefined> {
  const logId = (await firstHeader(log))?.id;
  const updatedAt = logId === undefined ? undefined : await lastDateOf(log, logId);
  if (logId === undefined || updatedAt === undefined) return undefined;
  await addTitleFromLog(log, logId);
  await writePlace(root, { logId, updatedAt });
  return { logId, updatedAt };
}

function writePlace(root: string, { logId, updatedAt }: ListPlace): Promise<void> {
  return writeFile(entryPath(root, logId), JSON.stringify({ logId, updatedAt }));
}

// Neither of these replaces a title, which may be one that the user has just chosen.

async function addTitleFromLog(log: string, id: string): Promise<void> {
  if (await exists(titlePath(log))) return;
  await writeText(titlePath(log), "create", async () => titleOfLog(await openLog(log, id)));
}

async function addTitleFromBatch(log: string, { id, position, records }: Batch): Promise<void> {
  const title = (await exists(titlePath(log))) ? undefined : titleIn(records);
  if (title === undefined) return;
  await writeText(titlePath(log), "create", async () => {
    const last = await (await openLog(log, id)).at(position + records.length - 1);
    const isSameLog = last === records.at(-1);
    return isSameLog ? title : undefined;
  });
}

async function lastDateOf(log: string, id: string): Promise<number | undefined> {
  const opened = await openLog(log, id);
  return opened.length > 0 ? lastDateIn([await opened.at(opened.length - 1)]) : undefined;
}

/** Leaves a file that is there as it is. */
async function createEmpty(path: string): Promise<void> {
  await makeSyncedDirectory(dirname(path));
  await writeFile(path, "", { flag: "a" });
  await syncDirectory(dirname(path));
}

function hasLog(log: string): Promise<boolean> {
  return exists(batchPath(log, 0));
}

function completePath(root: string): string {
  return join(root, "index", "complete");
}

function groupPath(root: string, group: string): string {
  return join(root, "index", fileName(group));
}

function entryPath(root: string, id: string): string {
  return join(groupPath(root, groupOf(id) as string), fileName(id));
}

function titlePath(log: string): string {
  return join(log, "title");
}
