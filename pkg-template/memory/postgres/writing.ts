// The statements that add and delete documents.

import { hashOf, linesOf, toLines } from "../../stores/postgres/database.js";
import type { StoredDocument, StoredPassage } from "../backend.js";
import type { Analyzer } from "./analyzer.js";
import { fieldsOf, isExpired } from "./conditions.js";
import { documentWith, MEMORY_HASH, rowsOf, type Statement } from "./sql.js";
import { encodeSpace, encodeVector } from "./vectors.js";

/**
 * Deletes the old versions, and then inserts the new ones. If an id is taken even so, another writer has committed it
 * since this statement began. That write counts as the later one, and nothing of this version is stored.
 */
export function writeDocuments(
  documents: StoredDocument[],
  deletedIds: string[],
  analyzer: Analyzer,
): Statement {
  const ids = [...documents.map(({ document }) => document.id), ...deletedIds];
  const rows = JSON.stringify(documents.map((stored) => toRow(stored, analyzer)));
  return (parameters) => {
    const analyzerName = parameters.add(analyzer.name);
    const oldNumbers = `
      SELECT document FROM (${parameters.addHashes(ids)}) AS old (hash), ${documentWith("old.hash")} AS documents`;
    return `
      WITH deleted AS (${deleteInOrder(`document = ANY (ARRAY(${oldNumbers}))`)} RETURNING 1),
      given AS MATERIALIZED (
        SELECT ${hashOf("id")} AS id_hash, * FROM json_to_recordset(${parameters.add(rows)}::json) AS given (
          id text, expires_at bigint, scopes text, fields text, content text, ranges jsonb, length bigint,
          term_rows json, vector_rows json
        )
      ),
      inserted AS (
        INSERT INTO agentfold_memory_documents
          (memory_hash, id_hash, expires_at, scopes, field_hashes, passages, lengths)
        SELECT ${MEMORY_HASH}, id_hash, expires_at, ARRAY(SELECT ${linesOf("scopes")}),
          ARRAY(SELECT ${hashOf("field")} FROM ${linesOf("fields")} AS field),
          jsonb_array_length(ranges), jsonb_build_object(${analyzerName}, length)
        FROM given
        -- Counting has the deletion finish first.
        WHERE (SELECT count(*) FROM deleted) >= 0
        ORDER BY id_hash
        ON CONFLICT (memory_hash, id_hash) DO NOTHING
        RETURNING id_hash, document
      ),
      numbers AS (SELECT jsonb_object_agg(id_hash::text, document) FROM inserted),
      stored AS NOT MATERIALIZED (
        SELECT * FROM (SELECT ((TABLE numbers) -> id_hash::text)::bigint AS document, * FROM given) AS numbered
        WHERE document IS NOT NULL
      ),
      texts AS (
        INSERT INTO agentfold_memory_texts (document, content, ranges) SELECT document, content, ranges FROM stored
      ),
      vectors AS (${insertVectors("stored")})
      ${insertTerms("stored", analyzerName)}`;
  };
}

/** A document that is replaced gets a new number, so the lock on the old number finds nothing of it. */
export function updateVectors(documents: StoredDocument[]): Statement {
  const rows = documents.map(({ document, passages }) => ({
    id: JSON.stringify(document.id),
    content: JSON.stringify(document),
    ranges: passages.map(({ ranges }) => ranges),
    vector_rows: toVectorRows(passages),
  }));
  return (parameters) => `
    WITH unchanged AS MATERIALIZED (
      SELECT documents.document, vector_rows
      FROM json_to_recordset(${parameters.add(JSON.stringify(rows))}::json)
          AS given (id text, content text, ranges jsonb, vector_rows json),
        ${documentWith(hashOf("given.id"))} AS documents, ${rowsOf("texts", "documents.document")} AS texts
      WHERE texts.content = given.content AND texts.ranges = given.ranges
    ),
    locked AS (
      SELECT * FROM unchanged
      WHERE document = ANY (${lockInOrder("document = ANY (ARRAY(SELECT document FROM unchanged))")})
    )
    ${insertVectors("locked")}
    ON CONFLICT (document, passage) DO UPDATE
    SET space_hash = excluded.space_hash, space = excluded.space, embedding = excluded.embedding`;
}

/** `source` has the columns `document` and `vector_rows`. */
function insertVectors(source: string): string {
  return `
    INSERT INTO agentfold_memory_vectors (document, passage, memory_hash, space_hash, space, embedding)
    SELECT document, passage, ${MEMORY_HASH}, ${hashOf("space")}, space, embedding::vector
    FROM ${source}, json_to_recordset(vector_rows) AS vectors (passage integer, space text, embedding text)`;
}

/** `source` has the columns `document` and `term_rows`, which is the JSON of the rows that `Analyzer` gives. */
export function insertTerms(source: string, analyzerName: string): string {
  return `
    INSERT INTO agentfold_memory_terms (document, passage, length, analyzer, terms)
    SELECT document, passage, part.length, ${analyzerName}, terms::tsvector
    FROM ${source}, json_to_recordset(term_rows) AS part (passage integer, length integer, terms text)`;
}

export const deleteAll: Statement = () => deleteInOrder(`memory_hash = ${MEMORY_HASH}`);

/** A reader runs this, so it waits for no writer. */
export const deleteExpired: Statement = (parameters) =>
  deleteInOrder(`memory_hash = ${MEMORY_HASH} AND ${isExpired(parameters)}`, "SKIP LOCKED");

/** All writers lock rows in the same order, since Postgres takes a second to notice a deadlock. */
export function lockInOrder(condition: string, waiting = ""): string {
  return `ARRAY(
    SELECT document FROM agentfold_memory_documents WHERE ${condition} ORDER BY id_hash FOR UPDATE ${waiting}
  )`;
}

function deleteInOrder(condition: string, waiting = ""): string {
  return `DELETE FROM agentfold_memory_documents WHERE document = ANY (${lockInOrder(condition, waiting)})`;
}

function toRow({ document, passages }: StoredDocument, analyzer: Analyzer) {
  const { length, rows } = analyzer.documentTerms(document, passages);
  return {
    id: JSON.stringify(document.id),
    expires_at: document.expiresAt,
    scopes: toLines(document.scopes),
    fields: toLines(fieldsOf(document)),
    content: JSON.stringify(document),
    ranges: passages.map(({ ranges }) => ranges),
    length,
    term_rows: rows,
    vector_rows: toVectorRows(passages),
  };
}

function toVectorRows(passages: StoredPassage[]) {
  return passages.flatMap(({ embedding }, passage) => {
    if (!embedding) return [];
    const { vector } = embedding;
    const encoded = typeof vector === "string" ? vector : encodeVector(vector);
    return { passage, space: encodeSpace(embedding), embedding: encoded };
  });
}
