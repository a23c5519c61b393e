import type { StoreExtras } from "../../bridge/store-extras.js";
import { type Database, hashOf, ID_HASH, linesOf, toLines } from "./database.js";

const IS_NOTE = `id_hash = ${ID_HASH} AND name_hash = ${hashOf("$2")}`;
const READ_NOTE = `SELECT text FROM agentfold_notes WHERE ${IS_NOTE}`;
const ADD_NOTE = `
  INSERT INTO agentfold_notes VALUES (${ID_HASH}, ${hashOf("$2")}, $3) ON CONFLICT DO NOTHING RETURNING 1`;
const REPLACE_NOTE = `UPDATE agentfold_notes SET text = $4 WHERE ${IS_NOTE} AND text = $3 RETURNING 1`;
const REMOVE_NOTE = `DELETE FROM agentfold_notes WHERE ${IS_NOTE} AND text = $3 RETURNING 1`;

const HAS_KEY = `SELECT 1 FROM agentfold_keys WHERE id_hash = ${ID_HASH} AND key_hash = ${hashOf("$2")}`;
const ADD_KEYS = `
  INSERT INTO agentfold_keys SELECT ${ID_HASH}, ${hashOf("key")} FROM ${linesOf("$2")} AS key
  ON CONFLICT DO NOTHING`;

export function notesAndKeys(
  database: Database,
): Pick<StoreExtras, "readNote" | "swapNote" | "hasKey" | "addKeys"> {
  const json = (...texts: string[]) => texts.map((text) => JSON.stringify(text));

  async function readNote(id: string, name: string): Promise<string | undefined> {
    const [row] = await database.rows<{ text: string }>(READ_NOTE, ...json(id, name));
    return row && (JSON.parse(row.text) as string);
  }

  return {
    readNote,
    async swapNote(id, name, old, text) {
      if (old !== undefined && text !== undefined)
        return database.hasRows(REPLACE_NOTE, ...json(id, name, old, text));
      if (old !== undefined) return database.hasRows(REMOVE_NOTE, ...json(id, name, old));
      if (text !== undefined) return database.hasRows(ADD_NOTE, ...json(id, name, text));
      return (await readNote(id, name)) === undefined;
    },
    hasKey: (id, key) => database.hasRows(HAS_KEY, ...json(id, key)),
    async addKeys(id, keys) {
      await database.rows(ADD_KEYS, JSON.stringify(id), toLines(keys));
    },
  };
}
