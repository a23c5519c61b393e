// The tables are described in docs/reference/format.md.
//
// Every operation is one statement, and so one transaction. It needs no session, and works behind any pooler.
// Every text is stored as a JSON string, since Postgres can hold neither a NUL nor a lone surrogate.

import { attempt, newerLayout } from "../failures.js";
import { retry } from "../retry.js";

/** The part of a `pg` Pool, or of PGlite, that the store uses. */
export interface PostgresClient {
  query(text: string, values: (string | number | null)[]): Promise<{ rows: unknown[] }>;
}

type SqlValue = string | number | null;

const LAYOUT_VERSION = 1;
const UNDEFINED_TABLE = "42P01";
/** A serialization failure and a deadlock. The statement has changed nothing, and may succeed if it is repeated. */
const CONFLICTS = ["40001", "40P01"];

/** The advisory lock has a second process wait until the first has committed, after which it finds a duplicate. */
const CREATE_TABLES = `
  DO $$ BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('agentfold_layout'));
    BEGIN
      CREATE TABLE agentfold_layout (version integer PRIMARY KEY);
    EXCEPTION WHEN duplicate_table THEN
      RETURN;
    END;
    INSERT INTO agentfold_layout VALUES (${LAYOUT_VERSION});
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
    CREATE TABLE agentfold_locks (id_hash bytea PRIMARY KEY, holder text NOT NULL, expires timestamptz NOT NULL);
  END $$`;

/** The SQL for the hash of a parameter or a column. An index could not hold a long text itself. */
export function hashOf(expression: string): string {
  return `sha256(convert_to(${expression}::text, 'UTF8'))`;
}

/** Each statement's first parameter is the JSON of a log's id. */
export const ID_HASH = hashOf("$1");

/** Drivers differ in how they send an array, so a list is sent as lines, which `linesOf` reads. */
export function toLines(texts: string[]): string {
  return texts.map((text) => JSON.stringify(text)).join("\n");
}

export function linesOf(parameter: string): string {
  return `unnest(string_to_array(${parameter}::text, chr(10)))`;
}

export class Database {
  readonly #client: PostgresClient;
  #isReady = false;
  #preparing: Promise<void> | undefined;

  constructor(client: PostgresClient) {
    this.#client = client;
  }

  /** Creates the tables first if they are missing. */
  rows<Row>(statement: string, ...values: SqlValue[]): Promise<Row[]> {
    return attempt("use Postgres", async () => {
      if (!this.#isReady) {
        this.#preparing ??= this.#prepare().finally(() => {
          this.#preparing = undefined;
        });
        await this.#preparing;
      }
      return this.#query<Row>(statement, values);
    });
  }

  async hasRows(statement: string, ...values: SqlValue[]): Promise<boolean> {
    return (await this.rows(statement, ...values)).length > 0;
  }

  /** It reads first, so that a role which may not create tables can use those that are there. */
  async #prepare(): Promise<void> {
    const findNewer = () =>
      this.#query("SELECT 1 FROM agentfold_layout WHERE version > $1", [LAYOUT_VERSION]);
    const newer = await findNewer().catch(async (error: DriverError) => {
      if (error.code !== UNDEFINED_TABLE) throw error;
      await this.#query(CREATE_TABLES, []);
      return findNewer();
    });
    if (newer.length > 0) throw newerLayout("The Postgres database");
    this.#isReady = true;
  }

  #query<Row>(statement: string, values: SqlValue[]): Promise<Row[]> {
    return retry(async () => {
      try {
        return (await this.#client.query(statement, values)).rows as Row[];
      } catch (thrown) {
        const error = withoutSecrets(thrown);
        if (CONFLICTS.includes(error.code ?? "")) return undefined;
        throw error;
      }
    });
  }
}

type DriverError = Error & { code?: string | undefined };

/** A driver's own error can hold its connection, with the password, or the statement's parameters. */
function withoutSecrets(thrown: unknown): DriverError {
  const { message, code } = Object(thrown) as Partial<DriverError>;
  const reason = String(message || code || thrown).replace(/:\/\/\S*@/g, "://");
  return Object.assign(new Error(reason), { code });
}
