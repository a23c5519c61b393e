import { ensureLayout, hasLayout } from "./logs.js";
import { hasTable, joinParts, rows, type Sql, splitIntoParts } from "./sql.js";

const NOTES = `
  CREATE TABLE IF NOT EXISTS agentfold_notes (
    id TEXT NOT NULL, name TEXT NOT NULL, part INTEGER NOT NULL, text TEXT NOT NULL, PRIMARY KEY (id, name, part)
  )`;
const KEYS = `
  CREATE TABLE IF NOT EXISTS agentfold_keys (
    id TEXT NOT NULL, key TEXT NOT NULL, PRIMARY KEY (id, key)
  ) WITHOUT ROWID`;

export function readNote(sql: Sql, id: string, name: string): string | undefined {
  if (!hasLayout(sql) || !hasTable(sql, "agentfold_notes")) return undefined;
  const query = "SELECT text FROM agentfold_notes WHERE id = ? AND name = ? ORDER BY part";
  const parts = rows<{ text: string }>(sql, query, JSON.stringify(id), JSON.stringify(name));
  return parts.length > 0 ? (JSON.parse(joinParts(parts)) as string) : undefined;
}

export function writeNote(sql: Sql, id: string, name: string, text: string | undefined): void {
  ensureLayout(sql);
  sql.exec(NOTES);
  const note = [JSON.stringify(id), JSON.stringify(name)];
  sql.exec("DELETE FROM agentfold_notes WHERE id = ? AND name = ?", ...note);
  if (text === undefined) return;
  for (const [part, json] of splitIntoParts(text).entries()) {
    sql.exec("INSERT INTO agentfold_notes VALUES (?, ?, ?, ?)", ...note, part, json);
  }
}

export function hasKey(sql: Sql, id: string, key: string): boolean {
  if (!hasLayout(sql) || !hasTable(sql, "agentfold_keys")) return false;
  const query = "SELECT 1 FROM agentfold_keys WHERE id = ? AND key = ?";
  return rows(sql, query, JSON.stringify(id), JSON.stringify(key)).length > 0;
}

export function addKeys(sql: Sql, id: string, keys: string[]): void {
  if (keys.length === 0) return;
  ensureLayout(sql);
  sql.exec(KEYS);
  for (const key of keys) {
    sql.exec("INSERT OR IGNORE INTO agentfold_keys VALUES (?, ?)", JSON.stringify(id), JSON.stringify(key));
  }
}

export function deleteNotesAndKeys(sql: Sql, id: string): void {
  for (const table of ["agentfold_notes", "agentfold_keys"]) {
    if (hasTable(sql, table)) sql.exec(`DELETE FROM ${table} WHERE id = ?`, JSON.stringify(id));
  }
}
