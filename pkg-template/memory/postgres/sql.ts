// What the statements of a memory are built from.
//
// A new memory, or a new table, has no statistics. The planner then expects a few rows, and may join two large sets
// with a nested loop. So no statement joins sets: each goes from a row to its related rows by a key, with `lookUp`.

import { hashOf, linesOf, type SqlValue, toLines } from "../../stores/postgres/database.js";

/** The parameters of one statement. The first is the JSON of the memory's name. */
export class SqlParameters {
  readonly values: SqlValue[];

  constructor(name: string) {
    this.values = [JSON.stringify(name)];
  }

  /** Gives the SQL that stands for `value`. */
  add(value: SqlValue, type = "text"): string {
    return `$${this.values.push(value)}::${type}`;
  }

  /** Gives the SQL for a set of rows whose one column is the hash of each text's JSON. */
  addHashes(texts: string[]): string {
    return `SELECT ${hashOf("line")} FROM ${linesOf(this.add(toLines(texts)))} AS line`;
  }
}

/** Gives a statement, and adds the values that it needs. */
export type Statement = (parameters: SqlParameters) => string;

export const MEMORY_HASH = hashOf("$1");

/** A subquery that runs once for each row before it. The offset keeps the planner from making a join of it. */
export function lookUp(select: string): string {
  return `LATERAL (${select} OFFSET 0)`;
}

/** The rows of `table` that belong to the document with the number `document`. */
export function rowsOf(table: "documents" | "texts" | "vectors", document: string): string {
  return lookUp(`SELECT * FROM agentfold_memory_${table} WHERE document = ${document}`);
}

/** The row of this memory's document whose id has the hash `idHash`. */
export function documentWith(idHash: string): string {
  return lookUp(
    `SELECT * FROM agentfold_memory_documents WHERE memory_hash = ${MEMORY_HASH} AND id_hash = ${idHash}`,
  );
}
