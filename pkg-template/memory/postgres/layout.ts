// The tables are described in docs/reference/memory-format.md.
//
// A search reads the row of each document in its memory, so those rows are narrow and the text is apart. A document
// that is replaced gets a new number, and all that belonged to the old number goes with it.

import type { Layout } from "../../stores/postgres/database.js";

const PROVIDE_PGVECTOR = `
  IF NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'vector') THEN
    IF NOT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'vector') THEN
      RAISE 'the server does not have the extension pgvector. Install it there, or use Memory.open with postgresStore';
    END IF;
    BEGIN
      CREATE EXTENSION IF NOT EXISTS vector;
    EXCEPTION WHEN insufficient_privilege THEN
      RAISE 'this role may not create the extension pgvector. Have a superuser run CREATE EXTENSION vector in this database';
    END;
  END IF;
  IF to_regtype('vector') IS NULL THEN
    RAISE 'pgvector is in the schema %. Add that to the search_path of this role, and grant it USAGE there',
      (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'vector');
  END IF;`;

const OF_DOCUMENT = "document bigint NOT NULL REFERENCES agentfold_memory_documents ON DELETE CASCADE";

/** Keeps a row whole if it fits a page. Postgres would move values of over 2 kB away, which makes scans slow. */
const WHOLE_ROWS = "WITH (toast_tuple_target = 8160)";

export const MEMORY_LAYOUT: Layout = {
  versionTable: "agentfold_memory_layout",
  version: 1,
  create: `
    ${PROVIDE_PGVECTOR}
    CREATE TABLE agentfold_memory_documents (
      document bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
      memory_hash bytea NOT NULL, id_hash bytea NOT NULL, expires_at bigint,
      scopes text[] NOT NULL, field_hashes bytea[] NOT NULL, passages integer NOT NULL, lengths jsonb NOT NULL,
      UNIQUE (memory_hash, id_hash)
    );
    CREATE INDEX agentfold_memory_documents_by_expiry ON agentfold_memory_documents (memory_hash, expires_at)
      WHERE expires_at IS NOT NULL;
    CREATE TABLE agentfold_memory_texts (
      ${OF_DOCUMENT} PRIMARY KEY, content text NOT NULL, ranges jsonb NOT NULL
    );
    CREATE TABLE agentfold_memory_terms (
      ${OF_DOCUMENT}, passage integer NOT NULL, length integer NOT NULL,
      analyzer text NOT NULL, terms tsvector NOT NULL
    ) ${WHOLE_ROWS};
    CREATE INDEX agentfold_memory_terms_by_document ON agentfold_memory_terms (document);
    CREATE INDEX agentfold_memory_terms_by_term ON agentfold_memory_terms USING gin (terms);
    CREATE TABLE agentfold_memory_vectors (
      ${OF_DOCUMENT}, passage integer NOT NULL,
      memory_hash bytea NOT NULL, space_hash bytea NOT NULL, space text NOT NULL, embedding vector NOT NULL,
      PRIMARY KEY (document, passage)
    ) ${WHOLE_ROWS};
    CREATE INDEX agentfold_memory_vectors_by_space ON agentfold_memory_vectors (memory_hash, space_hash);`,
};
