// Every operation is one statement, and so one transaction. It needs no session, and works behind any pooler.
// Every text is stored as a JSON string, since Postgres can hold neither a NUL nor a lone surrogate.

import { AgentError } from "../../errors.js";
import { attempt, newerLayout } from "../failures.js";
import { retry } from "../retry.js";

/** The part of a `pg` Pool, or of PGlite, that agentfold uses. */
export interface PostgresClient {
  query(text: string, values: (string | number | null)[]): Promise<{ rows: unknown[] }>;
}

export type SqlValue = string | number | null;

/** Tables that are created together. Each layout is independent of the others. */
export interface Layout {
  /** The name of the table that records the version. */
  versionTable: string;
  version: number;
  /** The PL/pgSQL statements that create the other tables. */
  create: string;
}

const UNDEFINED_TABLE = "42P01";
/** A serialization failure and a deadlock. The statement has changed nothing, and may succeed if it is repeated. */
const CONFLICTS = ["40001", "40P01"];

/** The advisory lock has a second process wait until the first has committed, after which it finds a duplicate. */
function createTables({ versionTable, version, create }: Layout): string {
  return `
    DO $$ BEGIN
      PERFORM pg_advisory_xact_lock(hashtext('${versionTable}'));
      BEGIN
        CREATE TABLE ${versionTable} (version integer PRIMARY KEY);
      EXCEPTION WHEN duplicate_table THEN
        RETURN;
      END;
      INSERT INTO ${versionTable} VALUES (${version});
      ${create}
    END $$`;
}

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

/** `user` is the function that was given the client. */
export function checkClient(client: PostgresClient, user: string): void {
  if (typeof client?.query === "function") return;
  throw new AgentError("invalid_config", `${user} needs a client with a query method, such as a pg Pool`);
}

export class Database {
  readonly #client: PostgresClient;
  readonly #layout: Layout;
  #isReady = false;
  #preparing: Promise<void> | undefined;

  constructor(client: PostgresClient, layout: Layout) {
    this.#client = client;
    this.#layout = layout;
  }

  /** For a caller that wants to learn of a wrong setup before its first statement. */
  open(): Promise<void> {
    return attempt("use Postgres", () => this.#prepare());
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
    const { versionTable, version } = this.#layout;
    const findNewer = () => this.#query(`SELECT 1 FROM ${versionTable} WHERE version > $1`, [version]);
    const newer = await findNewer().catch(async (error: DriverError) => {
      if (error.code !== UNDEFINED_TABLE) throw error;
      await this.#query(createTables(this.#layout), []);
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
