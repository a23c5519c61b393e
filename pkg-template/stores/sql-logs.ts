// Logs as SQLite tables, laid out as docs/reference/format.md describes. Each function needs a transaction around it.
// Ids and records are stored as JSON strings, since SQLite's UTF-8 cannot hold a lone surrogate.

import { damaged, newerLayout } from "./failures.js";

export interface Sql {
  exec(query: string, ...bindings: (string | number)[]): { toArray(): unknown[] };
}

const LAYOUT_VERSION = 1;
/** A UTF-16 code unit takes at most three bytes, which keeps a row below the limit of 2 MB. */
const PART_LENGTH = 600_000;

const TABLES = `
  CREATE TABLE agentfold_layout (version INTEGER NOT NULL);
  CREATE TABLE agentfold_logs (log INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, length INTEGER NOT NULL);
  CREATE TABLE agentfold_records (
    log INTEGER NOT NULL, position INTEGER NOT NULL, part INTEGER NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (log, position, part)
  )`;

interface LogRow {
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
  return Array.from(texts, (text, position) => parseRecord(text, id, position));
}

export function readLast(sql: Sql, id: string, length: number): string | undefined {
  const found = findLog(sql, id);
  if (found?.length !== length) return undefined;
  const query = "SELECT text FROM agentfold_records WHERE log = ? AND position = ? ORDER BY part";
  const parts = rows<{ text: string }>(sql, query, found.log, length - 1);
  return parseRecord(parts.map(({ text }) => text).join(""), id, length - 1);
}

function parseRecord(text: string, id: string, position: number): string {
  try {
    return JSON.parse(text) as string;
  } catch {
    throw damagedLog(id, `record ${position} is missing or incomplete`);
  }
}

function damagedLog(id: string, how: string): Error {
  return damaged(`The log ${JSON.stringify(id)}`, how);
}

export function appendToLog(sql: Sql, id: string, position: number, records: string[]): boolean {
  const found = findLog(sql, id);
  if ((found?.length ?? 0) !== position) return false;
  if (records.length === 0) return true;
  const log = found?.log ?? createLog(sql, id);
  for (const [offset, record] of records.entries()) {
    for (const [part, text] of split(JSON.stringify(record)).entries()) {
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
  if (!hasTables(sql)) return [];
  return rows<{ id: string }>(sql, "SELECT id FROM agentfold_logs").map(({ id }) => JSON.parse(id) as string);
}

/** Asked each time, since `storage.deleteAll()` drops them. Throws if they are of a newer layout. */
function hasTables(sql: Sql): boolean {
  if (rows(sql, "SELECT 1 FROM sqlite_master WHERE name = 'agentfold_layout'").length === 0) return false;
  const newer = rows(sql, "SELECT 1 FROM agentfold_layout WHERE version > ?", LAYOUT_VERSION);
  if (newer.length > 0) throw newerLayout("The Durable Object's storage");
  return true;
}

function findLog(sql: Sql, id: string): LogRow | undefined {
  if (!hasTables(sql)) return undefined;
  return rows<LogRow>(sql, "SELECT log, length FROM agentfold_logs WHERE id = ?", JSON.stringify(id))[0];
}

/** The tables come with the first log: an object that has stored anything is kept, and billed, for good. */
function createLog(sql: Sql, id: string): number {
  if (!hasTables(sql)) {
    sql.exec(TABLES);
    sql.exec("INSERT INTO agentfold_layout VALUES (?)", LAYOUT_VERSION);
  }
  const query = "INSERT INTO agentfold_logs (id, length) VALUES (?, 0) RETURNING log, length";
  const [created] = rows<LogRow>(sql, query, JSON.stringify(id)) as [LogRow];
  return created.log;
}

function rows<Row>(sql: Sql, query: string, ...bindings: (string | number)[]): Row[] {
  return sql.exec(query, ...bindings).toArray() as Row[];
}

function split(text: string): string[] {
  const parts: string[] = [];
  let start = 0;
  while (start < text.length) {
    let end = start + PART_LENGTH;
    const cutsSurrogatePair = (text.codePointAt(end - 1) ?? 0) > 0xffff;
    if (cutsSurrogatePair) end -= 1;
    parts.push(text.slice(start, end));
    start = end;
  }
  return parts;
}
