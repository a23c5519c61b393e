// Keeps the index entries in step with the logs. The first release kept no entries, so their table is filled in the
// transaction that creates it.

import { skipUnreadableLog } from "../failures.js";
import { entryAfter, titleIn } from "../index-entry.js";
import { groupOf } from "../log-ids.js";
import { lastDateIn } from "../records.js";
import { findEntry, hasEntryTable, putEntry } from "./entries.js";
import { findLog, hasLayout, type LogRow, listLogs, readRecord } from "./logs.js";
import type { Sql } from "./sql.js";

export function indexAppend(sql: Sql, id: string, records: string[]): void {
  const entry = entryAfter(id, records, findEntry(sql, id)?.title);
  if (!entry) return;
  if (hasEntryTable(sql)) putEntry(sql, entry);
  else backfill(sql);
}

export function backfill(sql: Sql): void {
  if (!hasLayout(sql) || hasEntryTable(sql)) return;
  for (const id of listLogs(sql)) {
    try {
      if (groupOf(id) !== undefined) indexLog(sql, id, findLog(sql, id) as LogRow);
    } catch (error) {
      skipUnreadableLog(error);
    }
  }
}

function indexLog(sql: Sql, id: string, { log, length }: LogRow): void {
  function* records() {
    for (let position = 0; position < length; position++) yield readRecord(sql, id, log, position);
  }
  const updatedAt = lastDateIn([readRecord(sql, id, log, length - 1)]);
  if (updatedAt !== undefined) putEntry(sql, { logId: id, updatedAt, title: titleIn(records()) });
}
