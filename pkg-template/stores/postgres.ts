import { withExtras } from "../bridge/store-extras.js";
import { AgentError } from "../errors.js";
import type { Store } from "../types/store.js";
import { withoutMemories } from "./log-ids.js";
import { checkClient, Database, type PostgresClient } from "./postgres/database.js";
import { conversationIndex } from "./postgres/entries.js";
import { CONVERSATIONS_LAYOUT } from "./postgres/layout.js";
import { Leases } from "./postgres/leases.js";
import { appendToLog, deleteLog, listLogs, loadLog, openLog, readLast } from "./postgres/logs.js";
import { notesAndKeys } from "./postgres/notes-and-keys.js";

export type { PostgresClient, Store };

/** The options of `postgresStore`. */
export interface PostgresStoreOptions {
  /**
   * How long a conversation stays locked after the process that runs it has died. A live run renews its lock four
   * times in this period. Default: 10,000.
   */
  leaseMs?: number | undefined;
}

const LONGEST_LEASE_MS = 86_400_000;

/**
 * Stores conversations in Postgres. Pass it a `pg` Pool or a PGlite database, which stays yours to close. It creates
 * its tables when it is first used, and their names start with `agentfold_`.
 */
export function postgresStore(client: PostgresClient, options?: PostgresStoreOptions): Required<Store> {
  checkClient(client, "postgresStore");
  const { leaseMs = 10_000, ...unknown } = { ...options };
  const [unknownName] = Object.keys(unknown);
  if (unknownName !== undefined) {
    throw new AgentError(
      "invalid_config",
      `postgresStore has no option "${unknownName}". It has only leaseMs`,
    );
  }
  if (!(Number.isFinite(leaseMs) && leaseMs > 0 && leaseMs <= LONGEST_LEASE_MS)) {
    throw new AgentError(
      "invalid_config",
      `leaseMs must be a number above 0, and at most ${LONGEST_LEASE_MS}`,
    );
  }
  const database = new Database(client, CONVERSATIONS_LAYOUT);
  const leases = new Leases(database, leaseMs);

  const store: Required<Store> = {
    load: (id) => loadLog(database, id),
    append: (id, position, records) =>
      appendToLog(database, { id, position, records, holder: leases.holderOf(id) }),
    delete: (id) => deleteLog(database, id),
    list: () => listLogs(database).then(withoutMemories),
    lock: (id) => leases.take(id),
  };
  return withExtras(store, {
    readLast: (id, length) => readLast(database, id, length),
    openLog: (id) => openLog(database, id),
    ...notesAndKeys(database),
    index: conversationIndex(database),
  });
}
