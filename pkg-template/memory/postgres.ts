// By the package's own name, so that its export conditions choose how this runtime gets the search engine.
import "agentfold/memory";

import { checkClient, type PostgresClient } from "../stores/postgres/database.js";
import { Memory } from "./memory.js";
import { PostgresBackend } from "./postgres/postgres-backend.js";
import type { MemoryOptions } from "./types.js";

export type { PostgresClient };

/**
 * Opens the memory called `name` in Postgres, which needs the extension pgvector. Searches run on the server, so
 * opening loads no documents. Pass it a `pg` Pool, which stays yours to close. It creates its tables if they are
 * missing, and their names start with `agentfold_memory_`.
 */
export async function pgvectorMemory(
  client: PostgresClient,
  name: string,
  options?: MemoryOptions,
): Promise<Memory> {
  checkClient(client, "pgvectorMemory");
  return Memory.$open(name, options, (language) => PostgresBackend.open(client, name, language));
}
