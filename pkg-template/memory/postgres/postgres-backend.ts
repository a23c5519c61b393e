// Keeps a memory in Postgres, and searches it there. This process holds none of its documents.

import { Database, type PostgresClient } from "../../stores/postgres/database.js";
import type { Backend, Conditions, Query, StoredDocument } from "../backend.js";
import { Analyzer } from "./analyzer.js";
import { isExpired } from "./conditions.js";
import { MEMORY_LAYOUT } from "./layout.js";
import { type Ranking, rank, toMatch } from "./ranking.js";
import {
  type DocumentRow,
  listDocuments,
  listSpaces,
  readDocuments,
  type TextRow,
  toDocument,
  toStoredDocument,
} from "./reading.js";
import { addTerms, listUnindexed, type UnindexedRow } from "./reindexing.js";
import { MEMORY_HASH, SqlParameters, type Statement } from "./sql.js";
import { decodeSpace } from "./vectors.js";
import { deleteAll, deleteExpired, updateVectors, writeDocuments } from "./writing.js";

/**
 * How often one search indexes documents again. The first time covers all that were there when it began. It does not
 * keep up for ever with a process that goes on writing under another analyzer.
 */
const MOST_REINDEXINGS = 3;

export class PostgresBackend implements Backend {
  readonly #database: Database;
  readonly #name: string;
  readonly #analyzer: Analyzer;

  private constructor(database: Database, name: string, language: string) {
    this.#database = database;
    this.#name = name;
    this.#analyzer = new Analyzer(name, language);
  }

  static async open(client: PostgresClient, name: string, language: string): Promise<PostgresBackend> {
    const database = new Database(client, MEMORY_LAYOUT);
    await database.open();
    return new PostgresBackend(database, name, language);
  }

  async read(ids: string[]) {
    const rows = await this.#select<DocumentRow>(readDocuments(ids));
    return rows.map(toStoredDocument);
  }

  async list(where: Conditions, afterId: string | undefined, limit: number) {
    const rows = await this.#select<TextRow>(listDocuments(where, afterId, limit));
    return rows.map(toDocument);
  }

  async spaces() {
    const rows = await this.#select<{ space: string }>(listSpaces);
    return rows.map(({ space }) => decodeSpace(space));
  }

  async search(query: Query) {
    const statement = rank(query, this.#analyzer);
    if (!statement) return [];
    for (let reindexings = 0; ; reindexings++) {
      const [{ matches, isIncomplete }] = (await this.#select<Ranking>(statement)) as [Ranking];
      if (!isIncomplete || reindexings === MOST_REINDEXINGS) return (matches ?? []).map(toMatch);
      await this.#reindex();
    }
  }

  async write(documents: StoredDocument[], deletedIds: string[]): Promise<void> {
    await this.#run(writeDocuments(documents, deletedIds, this.#analyzer));
  }

  async updateVectors(documents: StoredDocument[]): Promise<void> {
    await this.#run(updateVectors(documents));
  }

  async clear(): Promise<void> {
    await this.#run(deleteAll);
  }

  async #reindex(): Promise<void> {
    for (let afterIdHash = ""; ; ) {
      const batch = await this.#select<UnindexedRow>(listUnindexed(this.#analyzer, afterIdHash));
      const last = batch.at(-1);
      if (!last) return;
      await this.#run(addTerms(batch, this.#analyzer));
      afterIdHash = last.idHash;
    }
  }

  /**
   * The rows come as JSON, which every driver reads alike. The same statement looks for expired documents, so a read
   * writes only if there are some.
   */
  async #select<Row>(select: Statement): Promise<Row[]> {
    const [result] = await this.#run<{ found: string | null; hasExpired: boolean }>(
      (parameters) => `
        SELECT (SELECT json_agg(found)::text FROM (${select(parameters)}) AS found) AS found, (
          SELECT ${isExpired(parameters)} FROM agentfold_memory_documents
          WHERE memory_hash = ${MEMORY_HASH} AND expires_at IS NOT NULL ORDER BY expires_at LIMIT 1
        ) AS "hasExpired"`,
    );
    // If that fails, as on a replica, the expired documents are still hidden.
    if (result?.hasExpired) await this.#run(deleteExpired).catch(() => {});
    return JSON.parse(result?.found ?? "[]") as Row[];
  }

  #run<Row>(statement: Statement): Promise<Row[]> {
    const parameters = new SqlParameters(this.#name);
    const text = statement(parameters);
    return this.#database.rows<Row>(text, ...parameters.values);
  }
}
