// The tables are described in docs/reference/format.md. Each function in this folder needs a transaction around it.
// Every text is stored as a JSON string, since SQLite's UTF-8 cannot hold a lone surrogate.

import { outsidePair } from "../../surrogates.js";

export interface Sql {
  exec(query: string, ...bindings: (string | number)[]): { toArray(): unknown[] };
}

/** A UTF-16 code unit takes at most three bytes, which keeps a row below the limit of 2 MB. */
const PART_LENGTH = 600_000;

export function rows<Row>(sql: Sql, query: string, ...bindings: (string | number)[]): Row[] {
  return sql.exec(query, ...bindings).toArray() as Row[];
}

/** Asked each time, since `storage.deleteAll()` drops the tables. */
export function hasTable(sql: Sql, name: string): boolean {
  return rows(sql, "SELECT 1 FROM sqlite_master WHERE name = ?", name).length > 0;
}

/** The JSON of `text`, in parts that each fit in a row. */
export function splitIntoParts(text: string): string[] {
  const json = JSON.stringify(text);
  const parts: string[] = [];
  let start = 0;
  while (start < json.length) {
    const end = outsidePair(json, start + PART_LENGTH);
    parts.push(json.slice(start, end));
    start = end;
  }
  return parts;
}

export function joinParts(parts: { text: string }[]): string {
  return parts.map(({ text }) => text).join("");
}
