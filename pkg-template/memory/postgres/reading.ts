// The statements that read documents without ranking them.

import { hashOf } from "../../stores/postgres/database.js";
import type { Conditions, Ranges, StoredDocument, StoredPassage } from "../backend.js";
import type { MemoryDocument } from "../types.js";
import { isCurrent, meetsConditions } from "./conditions.js";
import { documentWith, lookUp, MEMORY_HASH, rowsOf, type Statement } from "./sql.js";
import { decodeSpace } from "./vectors.js";

export interface TextRow {
  /** The document's JSON. */
  content: string;
}

export interface DocumentRow extends TextRow {
  ranges: Ranges[];
  /** By the number of the passage. */
  vectors: Record<number, { space: string; vector: string }> | null;
}

export function toDocument({ content }: TextRow): MemoryDocument {
  return JSON.parse(content) as MemoryDocument;
}

export function toStoredDocument(row: DocumentRow): StoredDocument {
  const passages = row.ranges.map((ranges, passage): StoredPassage => {
    const stored = row.vectors?.[passage];
    return { ranges, embedding: stored && { ...decodeSpace(stored.space), vector: stored.vector } };
  });
  return { document: toDocument(row), passages };
}

/** Gives a `DocumentRow` for each. */
export function readDocuments(ids: string[]): Statement {
  return (parameters) => `
    SELECT content, ranges, (
      SELECT json_object_agg(passage, json_build_object('space', space, 'vector', embedding::text))
      FROM agentfold_memory_vectors WHERE document = documents.document
    ) AS vectors
    FROM (${parameters.addHashes(ids)}) AS wanted (hash),
      ${documentWith("wanted.hash")} AS documents,
      ${rowsOf("texts", "documents.document")} AS texts
    WHERE ${isCurrent(parameters)}`;
}

/** Gives a `TextRow` for each, in the order of the hashes of their ids. */
export function listDocuments(where: Conditions, afterId: string | undefined, limit: number): Statement {
  return (parameters) => {
    const after = afterId === undefined ? "''" : hashOf(parameters.add(JSON.stringify(afterId)));
    return `
      SELECT content
      FROM (
        SELECT document, id_hash FROM agentfold_memory_documents
        WHERE memory_hash = ${MEMORY_HASH} AND id_hash > ${after} AND ${meetsConditions(parameters, where)}
        ORDER BY id_hash LIMIT ${parameters.add(Math.min(limit, Number.MAX_SAFE_INTEGER), "bigint")}
      ) AS page, ${rowsOf("texts", "page.document")} AS texts
      ORDER BY id_hash`;
  };
}

/** Gives each `space`. It skips through the index from one to the next, since it runs before each search by vectors. */
export const listSpaces: Statement = (parameters) => `
  WITH RECURSIVE spaces (space_hash, space) AS (
    SELECT ''::bytea, NULL::text
    UNION ALL
    SELECT next.* FROM spaces, ${lookUp(`
      SELECT space_hash, space FROM agentfold_memory_vectors AS vectors
      WHERE memory_hash = ${MEMORY_HASH} AND space_hash > spaces.space_hash
        AND (SELECT ${isCurrent(parameters)} FROM agentfold_memory_documents WHERE document = vectors.document)
      ORDER BY space_hash LIMIT 1`)} AS next
  )
  SELECT space FROM spaces WHERE space IS NOT NULL`;
