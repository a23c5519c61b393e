// The table of index entries. It knows nothing of logs, so it also serves an object that lists those of others.
// Only `putEntry` creates it.

import type { IndexEntry, ListPlace } from "../../bridge/store-extras.js";
import { groupOf } from "../log-ids.js";
import { hasTable, rows, type Sql } from "./sql.js";

const TABLE = `
  CREATE TABLE agentfold_conversations (
    id TEXT PRIMARY KEY, owner TEXT NOT NULL, updated_at INTEGER NOT NULL, title TEXT NOT NULL
  ) WITHOUT ROWID;
  CREATE INDEX agentfold_conversations_by_owner ON agentfold_conversations (owner, updated_at, id)`;
const SELECT = "SELECT id, updated_at, title FROM agentfold_conversations";

interface EntryRow {
  id: string;
  updated_at: number;
  title: string;
}

export function hasEntryTable(sql: Sql): boolean {
  return hasTable(sql, "agentfold_conversations");
}

export function findEntry(sql: Sql, logId: string): IndexEntry | undefined {
  if (!hasEntryTable(sql)) return undefined;
  return rows<EntryRow>(sql, `${SELECT} WHERE id = ?`, JSON.stringify(logId)).map(toEntry)[0];
}

export function putEntry(sql: Sql, { logId, updatedAt, title }: IndexEntry): void {
  const group = groupOf(logId);
  if (group === undefined) return;
  if (!hasEntryTable(sql)) sql.exec(TABLE);
  const values = [JSON.stringify(logId), group, updatedAt, JSON.stringify(title ?? null)];
  sql.exec("INSERT OR REPLACE INTO agentfold_conversations VALUES (?, ?, ?, ?)", ...values);
}

export function renameEntry(sql: Sql, logId: string, title: string): boolean {
  const entry = findEntry(sql, logId);
  if (entry) putEntry(sql, { ...entry, title });
  return entry !== undefined;
}

export function deleteEntry(sql: Sql, logId: string): void {
  if (hasEntryTable(sql)) sql.exec("DELETE FROM agentfold_conversations WHERE id = ?", JSON.stringify(logId));
}

export function listEntries(
  sql: Sql,
  group: string,
  after: ListPlace | undefined,
  limit: number,
): IndexEntry[] {
  if (!hasEntryTable(sql)) return [];
  const query = `${SELECT} WHERE owner = ? AND (updated_at, id) < (?, ?) ORDER BY updated_at DESC, id DESC LIMIT ?`;
  const { updatedAt, logId } = after ?? { updatedAt: Number.MAX_SAFE_INTEGER, logId: "" };
  return rows<EntryRow>(sql, query, group, updatedAt, JSON.stringify(logId), limit).map(toEntry);
}

function toEntry(row: EntryRow): IndexEntry {
  const title = JSON.parse(row.title) as string | null;
  return { logId: JSON.parse(row.id) as string, updatedAt: row.updated_at, title: title ?? undefined };
}
