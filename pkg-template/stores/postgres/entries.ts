// The index of conversations is three columns of the logs' table, which an append keeps up.

import type { ConversationIndex } from "../../bridge/store-extras.js";
import { type Database, hashOf, ID_HASH } from "./database.js";

/** Ties are in the order of the ids' hashes, which serves as well as any. */
const LIST = `
  SELECT id, updated_at::text AS date, title FROM agentfold_logs
  WHERE owner_hash = ${hashOf("$3")} AND (updated_at, id_hash) < ($2::bigint, ${ID_HASH})
  ORDER BY updated_at DESC, id_hash DESC LIMIT $4`;
const RENAME = `
  UPDATE agentfold_logs SET title = $2 WHERE id_hash = ${ID_HASH} AND updated_at IS NOT NULL RETURNING 1`;

interface EntryRow {
  id: string;
  date: string;
  title: string | null;
}

export function conversationIndex(database: Database): ConversationIndex {
  return {
    async list(group, after, limit) {
      const { logId, updatedAt } = after ?? { logId: "", updatedAt: Number.MAX_SAFE_INTEGER };
      const rows = await database.rows<EntryRow>(LIST, JSON.stringify(logId), updatedAt, group, limit);
      return rows.map(({ id, date, title }) => ({
        logId: JSON.parse(id) as string,
        updatedAt: Number(date),
        title: title === null ? undefined : (JSON.parse(title) as string),
      }));
    },
    rename: (id, title) => database.hasRows(RENAME, JSON.stringify(id), JSON.stringify(title)),
  };
}
