// Which rows of agentfold_memory_documents a call may see. It is ../filter.ts in SQL.

import { linesOf, toLines } from "../../stores/postgres/database.js";
import type { Conditions } from "../backend.js";
import { isWhereValue } from "../checks.js";
import type { MemoryDocument, WhereValue } from "../types.js";
import type { SqlParameters } from "./sql.js";

/** Each key of the metadata with each value that `where` can match. Their hashes are stored. */
export function fieldsOf({ metadata = {} }: MemoryDocument): string[] {
  return Object.entries(metadata).flatMap(([key, value]) => {
    const values = [value].flat().filter(isWhereValue);
    return values.map((item) => field(key, item));
  });
}

export function meetsConditions(parameters: SqlParameters, where: Conditions): string {
  const conditions = where.map(([key, values]) => {
    const wanted = values.map((value) => field(key, value));
    return `field_hashes && ARRAY(${parameters.addHashes(wanted)})`;
  });
  return [isCurrent(parameters), ...conditions].join(" AND ");
}

export function isReadable(parameters: SqlParameters, readScopes: string[]): string {
  return `scopes <@ ARRAY(SELECT ${linesOf(parameters.add(toLines(readScopes)))})`;
}

/** By this process's clock, as in every other store. */
export function isExpired(parameters: SqlParameters): string {
  return `expires_at <= ${parameters.add(Math.floor(Date.now()), "bigint")}`;
}

export function isCurrent(parameters: SqlParameters): string {
  return `(${isExpired(parameters)}) IS NOT TRUE`;
}

function field(key: string, value: WhereValue): string {
  return JSON.stringify([key, value]);
}
