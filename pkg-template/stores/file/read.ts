import { join } from "node:path";
import { damaged } from "../failures.js";
import { batchCount, batchPath, firstHeader, readBatch } from "./batch.js";
import { namesIn, unlessMissing } from "./disk.js";
import { discardOvertakenDrafts } from "./drafts.js";
import { isFileName } from "./paths.js";

export async function loadLog(log: string, id: string): Promise<string[]> {
  for (;;) {
    const before = await firstHeader(log);
    const [reading] = await Promise.allSettled([readRecords(log, id)]);
    const after = await firstHeader(log);
    // A log that was deleted or replaced meanwhile can look damaged, or give a mixture of two.
    if (before?.nonce !== after?.nonce) continue;
    if (reading.status === "fulfilled") return after ? reading.value : [];
    if (after || (await lacksFirstBatch(log))) throw reading.reason;
  }
}

export async function listLogs(logs: string): Promise<string[]> {
  const ids: string[] = [];
  for (const name of await namesIn(logs)) {
    const header = isFileName(name) ? await firstHeader(join(logs, name)) : undefined;
    if (header) ids.push(header.id);
  }
  return ids;
}

async function readRecords(log: string, id: string): Promise<string[]> {
  const names = await namesIn(log);
  const count = batchCount(names);
  const records: string[] = [];
  for (let index = 0; index < count; index++) {
    const path = batchPath(log, index);
    const batch = await unlessMissing(readBatch(path));
    if (!batch) throw damaged(log, `batch ${index} is missing`);
    if (batch.id !== id || batch.position !== records.length) throw damaged(path, "it belongs elsewhere");
    for (const record of batch.records) records.push(record);
  }
  await discardOvertakenDrafts(log, names, records.length);
  return records;
}

/** Tells a log that lost its start from one that came and went while it was read. */
async function lacksFirstBatch(log: string): Promise<boolean> {
  return batchCount(await namesIn(log)) > 0 && !(await firstHeader(log));
}
