// The tables are described in docs/reference/format.md.

import type { Layout } from "./database.js";

export const CONVERSATIONS_LAYOUT: Layout = {
  versionTable: "agentfold_layout",
  version: 1,
  create: `
    CREATE TABLE agentfold_logs (
      log bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
      id_hash bytea NOT NULL UNIQUE, id text NOT NULL, length integer NOT NULL,
      owner_hash bytea, updated_at bigint, title text
    );
    CREATE INDEX agentfold_logs_by_owner ON agentfold_logs (owner_hash, updated_at, id_hash);
    CREATE TABLE agentfold_records (
      log bigint REFERENCES agentfold_logs ON DELETE CASCADE, position integer, text text NOT NULL,
      PRIMARY KEY (log, position)
    );
    CREATE TABLE agentfold_notes (
      id_hash bytea, name_hash bytea, text text NOT NULL, PRIMARY KEY (id_hash, name_hash)
    );
    CREATE TABLE agentfold_keys (id_hash bytea, key_hash bytea, PRIMARY KEY (id_hash, key_hash));
    CREATE TABLE agentfold_locks (id_hash bytea PRIMARY KEY, holder text NOT NULL, expires timestamptz NOT NULL);`,
};
