import { join } from "node:path";
import { damaged } from "../failures.js";
import { batchCount, batchPath, type Header, readBatch, readHeader, searchBatchCount } from "./batch.js";
import { namesIn, unlessMissing } from "./disk.js";
import { discardOvertakenDrafts } from "./drafts.js";

const LOG_NAME = /^[0-9a-f]{64}$/;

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

export async function readLast(log: string, length: number): Promise<string | undefined> {
  const count = await searchBatchCount(log, length);
  const batch = count > 0 ? await unlessMissing(readBatch(batchPath(log, count - 1))) : undefined;
  return batch?.records[length - 1 - batch.position];
}

export async function listLogs(logs: string): Promise<string[]> {
  const ids: string[] = [];
  for (const name of await namesIn(logs)) {
    const header = LOG_NAME.test(name) ? await firstHeader(join(logs, name)) : undefined;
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

function firstHeader(log: string): Promise<Header | undefined> {
  return unlessMissing(readHeader(batchPath(log, 0)));
}

/** Tells a log that lost its start from one that came and went while it was read. */
async function lacksFirstBatch(log: string): Promise<boolean> {
  return batchCount(await namesIn(log)) > 0 && !(await firstHeader(log));
}
