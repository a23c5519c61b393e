// The statements that index a document again, if it has terms only of another language or `TERMS_VERSION`.
//
// The new terms are stored beside the others. So two processes that differ, as during an upgrade, do not undo each
// other's work. A document's `lengths` has a key for each analyzer whose terms it has.

import type { Ranges } from "../backend.js";
import type { Analyzer } from "./analyzer.js";
import { isCurrent } from "./conditions.js";
import { type TextRow, toDocument } from "./reading.js";
import { MEMORY_HASH, rowsOf, type Statement } from "./sql.js";
import { insertTerms, lockInOrder } from "./writing.js";

const BATCH_DOCUMENTS = 100;

export interface UnindexedRow extends TextRow {
  document: number;
  /** In hexadecimal. */
  idHash: string;
  ranges: Ranges[];
}

export function lacksTerms(analyzerName: string): string {
  return `lengths -> ${analyzerName} IS NULL`;
}

/** Gives the next batch of `UnindexedRow`s. `afterIdHash` is empty for the first. */
export function listUnindexed(analyzer: Analyzer, afterIdHash: string): Statement {
  return (parameters) => `
    SELECT batch.document, encode(id_hash, 'hex') AS "idHash", content, ranges
    FROM (
      SELECT document, id_hash FROM agentfold_memory_documents
      WHERE memory_hash = ${MEMORY_HASH} AND id_hash > decode(${parameters.add(afterIdHash)}, 'hex')
        AND ${lacksTerms(parameters.add(analyzer.name))} AND ${isCurrent(parameters)}
      ORDER BY id_hash LIMIT ${BATCH_DOCUMENTS}
    ) AS batch, ${rowsOf("texts", "batch.document")} AS texts
    ORDER BY id_hash`;
}

/** It leaves out a document that has been replaced, deleted or indexed since it was read. */
export function addTerms(batch: UnindexedRow[], analyzer: Analyzer): Statement {
  const termsByNumber = batch.map((row) => {
    const passages = row.ranges.map((ranges) => ({ ranges }));
    return [row.document, analyzer.documentTerms(toDocument(row), passages)];
  });
  return (parameters) => {
    const analyzerName = parameters.add(analyzer.name);
    const given = `${parameters.add(JSON.stringify(Object.fromEntries(termsByNumber)))}::jsonb`;
    const ofDocument = `(SELECT terms FROM given) -> document::text`;
    const numbers = "ARRAY(SELECT jsonb_object_keys(terms)::bigint FROM given)";
    // With IS TRUE, the planner cannot choose to go through the whole memory for each batch.
    const isGiven = `document = ANY (${numbers}) AND (memory_hash = ${MEMORY_HASH}) IS TRUE`;
    return `
      WITH given AS MATERIALIZED (SELECT ${given} AS terms),
      indexed AS (
        UPDATE agentfold_memory_documents
        SET lengths = lengths || jsonb_build_object(${analyzerName}, ${ofDocument} -> 'length')
        WHERE document = ANY (${lockInOrder(isGiven)}) AND ${lacksTerms(analyzerName)}
        RETURNING document, (${ofDocument} -> 'rows')::json AS term_rows
      )
      ${insertTerms("indexed", analyzerName)}`;
  };
}
