import { damagedLog, decodeRecord, deletedMeanwhile, newerLayout } from "../failures.js";
import { READ_AHEAD_SIZE } from "../open-log.js";
import { randomTag } from "../records.js";
import { hasTable, joinParts, rows, type Sql, splitIntoParts } from "./sql.js";

const LAYOUT_VERSION = 1;

const TABLES = `
  CREATE TABLE agentfold_layout (version INTEGER NOT NULL);
  CREATE TABLE agentfold_logs (log INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, length INTEGER NOT NULL);
  CREATE TABLE agentfold_records (
    log INTEGER NOT NULL, position INTEGER NOT NULL, part INTEGER NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (log, position, part)
  )`;

export interface LogRow {
  log: number;
  length: number;
}

export function loadLog(sql: Sql, id: string): string[] {
  const found = findLog(sql, id);
  if (!found) return [];
  const query = "SELECT position, text FROM agentfold_records WHERE log = ? ORDER BY position, part";
  const texts: string[] = [];
  for (const { position, text } of rows<{ position: number; text: string }>(sql, query, found.log)) {
    texts[position] = (texts[position] ?? "") + text;
  }
  if (texts.length !== found.length) throw damagedLog(id, `it should have ${found.length} records`);
  return Array.from(texts, (text, position) => decodeRecord(text, id, position));
}

export function readLast(sql: Sql, id: string, length: number): string | undefined {
  const found = findLog(sql, id);
  return found?.length === length ? readRecord(sql, id, found.log, length - 1) : undefined;
}

export function readRecord(sql: Sql, id: string, log: number, position: number): string {
  const query = "SELECT text FROM agentfold_records WHERE log = ? AND position = ? ORDER BY part";
  const parts = rows<{ text: string }>(sql, query, log, position);
  if (parts.length === 0 && findLog(sql, id)?.log !== log) throw deletedMeanwhile(id);
  return decodeRecord(joinParts(parts), id, position);
}

/** Gives the record at `position`, and up to `count - 1` short ones just before it. A query costs more than a row. */
export function readBackwards(sql: Sql, id: string, log: number, position: number, count: number): string[] {
  const records = [readRecord(sql, id, log, position)];
  if (count === 1) return records;
  const query = `
    SELECT position, text FROM agentfold_records
    WHERE log = ? AND position > ? AND position < ? AND part = 0 AND length(text) <= ? ORDER BY position DESC`;
  const longest = Math.floor(READ_AHEAD_SIZE / count);
  const earlier = rows<{ position: number; text: string }>(
    sql,
    query,
    log,
    position - count,
    position,
    longest,
  );
  for (const row of earlier) {
    if (row.position !== position - records.length) break;
    records.push(decodeRecord(row.text, id, row.position));
  }
  return records;
}

export function appendToLog(sql: Sql, id: string, position: number, records: string[]): boolean {
  const found = findLog(sql, id);
  if ((found?.length ?? 0) !== position) return false;
  if (records.length === 0) return true;
  const log = found?.log ?? createLog(sql, id);
  for (const [offset, record] of records.entries()) {
    for (const [part, text] of splitIntoParts(record).entries()) {
      sql.exec("INSERT INTO agentfold_records VALUES (?, ?, ?, ?)", log, position + offset, part, text);
    }
  }
  sql.exec("UPDATE agentfold_logs SET length = ? WHERE log = ?", position + records.length, log);
  return true;
}

export function deleteLog(sql: Sql, id: string): void {
  const found = findLog(sql, id);
  if (!found) return;
  sql.exec("DELETE FROM agentfold_records WHERE log = ?", found.log);
  sql.exec("DELETE FROM agentfold_logs WHERE log = ?", found.log);
}

export function listLogs(sql: Sql): string[] {
  if (!hasLayout(sql)) return [];
  return rows<{ id: string }>(sql, "SELECT id FROM agentfold_logs").map(({ id }) => JSON.parse(id) as string);
}

export function findLog(sql: Sql, id: string): LogRow | undefined {
  if (!hasLayout(sql)) return undefined;
  return rows<LogRow>(sql, "SELECT log, length FROM agentfold_logs WHERE id = ?", JSON.stringify(id))[0];
}

/** Throws if the tables are of a newer layout. */
export function hasLayout(sql: Sql): boolean {
  if (!hasTable(sql, "agentfold_layout")) return false;
  const newer = rows(sql, "SELECT 1 FROM agentfold_layout WHERE version > ?", LAYOUT_VERSION);
  if (newer.length > 0) throw newerLayout("The Durable Object's storage");
  return true;
}

/** Call it only for a write: an object that has stored anything is kept, and billed, for good. */
export function ensureLayout(sql: Sql): void {
  if (hasLayout(sql)) return;
  sql.exec(TABLES);
  sql.exec("INSERT INTO agentfold_layout VALUES (?)", LAYOUT_VERSION);
}

/** SQLite would give a deleted log's number to the next, and a reader of the one could not tell it from the other. */
function createLog(sql: Sql, id: string): number {
  ensureLayout(sql);
  const log = randomTag();
  sql.exec("INSERT INTO agentfold_logs VALUES (?, ?, 0)", log, JSON.stringify(id));
  return log;
}
