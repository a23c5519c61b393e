// The statement that searches. It ranks as search/src/index.rs does, with the BM25 of search/src/word_index.rs.

import type { Match, Query, Ranges } from "../backend.js";
import type { Analyzer } from "./analyzer.js";
import { isReadable, meetsConditions } from "./conditions.js";
import { type TextRow, toDocument } from "./reading.js";
import { lacksTerms } from "./reindexing.js";
import { MEMORY_HASH, rowsOf, type SqlParameters, type Statement } from "./sql.js";
import { encodeSpace, encodeVector } from "./vectors.js";

const K1 = 1.2;
const B = 0.75;
const VECTOR_SHARE = 0.6;

const SCORE_COLUMNS = "document, passage, words, similarity, term_scores";
const NO_SCORES = "SELECT 0::bigint, 0, 0::float8, NULL::float8, NULL::text WHERE false";

const EITHER_SCORE = "TABLE by_words UNION ALL TABLE by_vector";

/** One row for each passage, with both its scores and the extremes of all. */
const BOTH_SCORES = `
  SELECT *, coalesce(words / nullif(max(words) OVER (), 0), 0) AS scaled_words,
    min(similarity) OVER () AS least_similar, max(similarity) OVER () AS most_similar
  FROM (
    SELECT document, passage, max(words) AS words, max(similarity) AS similarity, max(term_scores) AS term_scores
    FROM (${EITHER_SCORE}) AS either GROUP BY document, passage
  ) AS merged`;

/** Each kind of score is scaled to 0..1. For a passage with no vector, how fully its words match stands in. */
const MEAN_OF_BOTH = `
  ${1 - VECTOR_SHARE} * scaled_words + ${VECTOR_SHARE} * CASE
    WHEN similarity IS NULL THEN least(words / nullif((SELECT ideal_words FROM statistics), 0), 1)
    WHEN most_similar = least_similar THEN 1
    ELSE (similarity - least_similar) / (most_similar - least_similar)
  END`;

interface MatchRow extends TextRow {
  ranges: Ranges;
  score: number;
  similarity: number | null;
  /** With `explain`, by the place of the term in the query, counted from 1. */
  termScores: Record<string, number> | null;
}

/** The statement's one row. */
export interface Ranking {
  matches: MatchRow[] | null;
  /** Whether a document that the query may see is not indexed for its words. */
  isIncomplete: boolean;
}

export function toMatch(row: MatchRow): Match {
  const termScores: number[] = [];
  for (const [place, score] of Object.entries(row.termScores ?? {})) termScores[Number(place) - 1] = score;
  const { ranges, score, similarity } = row;
  return { document: toDocument(row), ranges, score, similarity: similarity ?? undefined, termScores };
}

/** Gives `undefined` if the query has neither a term nor a vector. */
export function rank(query: Query, analyzer: Analyzer): Statement | undefined {
  const { words, embedding, where, readScopes, explain } = query;
  const terms = analyzer.queryTerms(words ?? "");
  const hasTerms = terms.length > 0;
  if (!hasTerms && !embedding) return undefined;
  const isByBoth = words !== undefined && embedding !== undefined;
  const totalWeight = terms.reduce((sum, { weight }) => sum + weight, 0);
  return (parameters) => {
    const conditions = `${meetsConditions(parameters, where)} AND ${isReadable(parameters, readScopes)}`;
    const isVisible = `memory_hash = ${MEMORY_HASH} AND ${conditions}`;
    const analyzerName = parameters.add(analyzer.name);
    return `
      WITH statistics AS (
        SELECT sum(passages)::float8 AS passages,
          greatest(sum((lengths -> ${analyzerName})::bigint), 1)::float8 / nullif(sum(passages), 0) AS average_length,
          ${parameters.add(totalWeight, "float8")} * ln((sum(passages)::float8 + 1) / 1.5) AS ideal_words,
          bool_or(${lacksTerms(analyzerName)}) AS is_incomplete
        FROM agentfold_memory_documents WHERE ${hasTerms ? isVisible : "false"}
      ),
      by_words (${SCORE_COLUMNS}) AS (${hasTerms ? scoreWords(parameters, terms, conditions, explain) : NO_SCORES}),
      by_vector (${SCORE_COLUMNS}) AS (${embedding ? scoreVector(parameters, embedding, isVisible) : NO_SCORES}),
      scores AS (${isByBoth ? BOTH_SCORES : EITHER_SCORE}),
      best_passages AS (
        SELECT DISTINCT ON (document) *, (${isByBoth ? MEAN_OF_BOTH : "coalesce(similarity, words)"})::real AS score
        FROM scores
        WHERE words > 0 OR similarity >= ${parameters.add(query.minSimilarity, "float8")}
        ORDER BY document, score DESC, passage
      ),
      hits AS (
        SELECT * FROM best_passages ORDER BY score DESC, document LIMIT ${parameters.add(query.limit, "bigint")}
      )
      SELECT (SELECT is_incomplete IS TRUE FROM statistics) AS "isIncomplete", json_agg(
        json_build_object(
          'content', content, 'ranges', ranges -> passage,
          'score', score, 'similarity', similarity, 'termScores', term_scores::json
        ) ORDER BY score DESC, hits.document
      ) AS matches
      FROM hits, ${rowsOf("texts", "hits.document")} AS texts`;
  };
}

/** Hidden documents count for nothing, so no score tells of a text that the caller may not read. */
function scoreWords(
  parameters: SqlParameters,
  terms: { key: string; weight: number }[],
  conditions: string,
  explain: boolean,
): string {
  const placed = terms.map((term, index) => ({ ...term, place: index + 1 }));
  return `
    WITH query_terms AS (
      SELECT * FROM json_to_recordset(${parameters.add(JSON.stringify(placed))}::json)
        AS given (place integer, key text, weight float8)
    ),
    query AS (
      SELECT array_agg(key) AS keys, string_agg(key, '|')::tsquery AS any_key, jsonb_object_agg(key, place) AS places
      FROM query_terms
    ),
    -- The planner cannot see into the subquery, and guesses that 1 in 200 of all memories' rows match. The repeated
    -- condition lowers that guess, so that it always takes the index, and a large table does not set off its JIT.
    candidates AS (
      SELECT document, passage, length,
        ts_filter(setweight(terms, 'A', (SELECT keys FROM query)), '{a}') AS matching
      FROM agentfold_memory_terms AS part
      WHERE terms @@ (SELECT any_key FROM query) AND terms @@ (SELECT any_key FROM query)
        AND (
          SELECT memory_hash = (SELECT ${MEMORY_HASH}) AND ${conditions}
          FROM agentfold_memory_documents WHERE document = part.document
        )
      OFFSET 0
    ),
    occurrences AS MATERIALIZED (
      SELECT document, passage, length, (term).positions[1]::float8 AS count,
        ((SELECT places FROM query) -> (term).lexeme)::integer AS place
      FROM (SELECT document, passage, length, unnest(matching) AS term FROM candidates) AS unnested
    ),
    -- For each place, the term's weight times its rarity.
    factors AS (
      SELECT array_agg(weight * ln(((SELECT passages FROM statistics) + 1) / (found + 0.5)) ORDER BY place)
      FROM (
        SELECT place, max(weight) AS weight, count(*) - 1 AS found
        FROM (SELECT place, weight FROM query_terms UNION ALL SELECT place, NULL FROM occurrences) AS places
        GROUP BY place
      ) AS frequencies
    ),
    scored AS (
      SELECT document, passage, place, (TABLE factors)[place] * count * ${K1 + 1}
        / (count + ${K1} * (${1 - B} + ${B} * length::float8 / (SELECT average_length FROM statistics))) AS score
      FROM occurrences
    )
    SELECT document, passage, sum(score), NULL::float8, ${explain ? "json_object_agg(place, score)" : "NULL"}::text
    FROM scored GROUP BY document, passage`;
}

/** An exact scan. pgvector gives NaN for a vector of zeros, which is similar to nothing. */
function scoreVector(
  parameters: SqlParameters,
  embedding: NonNullable<Query["embedding"]>,
  isVisible: string,
): string {
  const distance = `embedding <=> ${parameters.add(encodeVector(embedding.vector))}::vector`;
  return `
    SELECT visible.document, passage, 0::float8, 1 - coalesce(nullif(${distance}, 'NaN'), 1), NULL::text
    FROM (SELECT document FROM agentfold_memory_documents WHERE ${isVisible} ORDER BY document) AS visible,
      ${rowsOf("vectors", "visible.document")} AS vectors
    WHERE space = ${parameters.add(encodeSpace(embedding))}
    OFFSET 0`;
}
