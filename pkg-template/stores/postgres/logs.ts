import type { OpenLog } from "../../bridge/store-extras.js";
import { damagedLog, decodeRecord, deletedMeanwhile } from "../failures.js";
import { entryAfter } from "../index-entry.js";
import { groupOf } from "../log-ids.js";
import { READ_AHEAD_SIZE, readAheadLog } from "../open-log.js";
import { type Database, hashOf, ID_HASH, linesOf, toLines } from "./database.js";

/** The largest `integer`. */
const LONGEST_LOG = 2 ** 31 - 1;

const LOAD = `
  SELECT length, text FROM agentfold_logs LEFT JOIN agentfold_records USING (log)
  WHERE id_hash = ${ID_HASH} ORDER BY position`;
const FIND = `SELECT log::text, length FROM agentfold_logs WHERE id_hash = ${ID_HASH}`;
const READ_LAST = `
  SELECT text FROM agentfold_logs JOIN agentfold_records USING (log)
  WHERE id_hash = ${ID_HASH} AND position = $2::integer`;
/** `octet_length` does not read a large text, so those that are left out cost nothing. */
const READ_BACKWARDS = `
  SELECT position, text FROM (
    SELECT position, text, sum(octet_length(text)) OVER back - first_value(octet_length(text)) OVER back AS ahead
    FROM agentfold_records WHERE log = $1::text::bigint AND position BETWEEN $2 AND $3
    WINDOW back AS (ORDER BY position DESC)
  ) AS records WHERE ahead <= $4::integer ORDER BY position DESC`;
const DELETE = `
  WITH notes AS (DELETE FROM agentfold_notes WHERE id_hash = ${ID_HASH}),
    keys AS (DELETE FROM agentfold_keys WHERE id_hash = ${ID_HASH})
  DELETE FROM agentfold_logs WHERE id_hash = ${ID_HASH}`;

// An append's parameters are: 1 id, 2 position, 3 new length, 4 records, 5 date, 6 title, 7 holder and 8 owner.
const IS_STILL_HOLDER = `
  ($7::text IS NULL OR EXISTS (SELECT FROM agentfold_locks WHERE id_hash = ${ID_HASH} AND holder = $7))`;
const START = appendAfter(`
  INSERT INTO agentfold_logs (id_hash, id, length, updated_at, title, owner_hash)
  SELECT ${ID_HASH}, $1, $3::integer, $5::bigint, $6::text, ${hashOf("$8")} WHERE ${IS_STILL_HOLDER}
  ON CONFLICT (id_hash) DO NOTHING`);
const EXTEND = appendAfter(`
  UPDATE agentfold_logs
  SET length = $3::integer, updated_at = coalesce($5::bigint, updated_at), title = coalesce(title, $6::text)
  WHERE id_hash = ${ID_HASH} AND length = $2::integer AND ${IS_STILL_HOLDER}`);

/** `claim` writes the log's row if the position is right. The lock on that row keeps two writers apart. */
function appendAfter(claim: string): string {
  return `
    WITH claimed AS (${claim} RETURNING log), added AS (
      INSERT INTO agentfold_records SELECT log, $2::integer + number - 1, text
      FROM claimed, ${linesOf("$4")} WITH ORDINALITY AS lines (text, number)
    ) SELECT 1 FROM claimed`;
}

interface Append {
  id: string;
  position: number;
  records: string[];
  /** If the writer took the log's lock, it may write only while nobody else has taken it since. */
  holder: string | undefined;
}

export async function appendToLog(
  database: Database,
  { id, position, records, holder }: Append,
): Promise<boolean> {
  if (!Number.isInteger(position) || position < 0 || position + records.length > LONGEST_LOG) return false;
  if (records.length === 0) return (await openLog(database, id)).length === position;
  const entry = entryAfter(id, records);
  const title = entry?.title === undefined ? null : JSON.stringify(entry.title);
  const log = [JSON.stringify(id), position, position + records.length, toLines(records)];
  const values = [...log, entry?.updatedAt ?? null, title, holder ?? null];
  return position > 0
    ? database.hasRows(EXTEND, ...values)
    : database.hasRows(START, ...values, groupOf(id) ?? null);
}

export async function loadLog(database: Database, id: string): Promise<string[]> {
  const rows = await database.rows<{ length: number; text: string | null }>(LOAD, JSON.stringify(id));
  const length = rows[0]?.length ?? 0;
  if (rows.length !== length) throw damagedLog(id, `it should have ${length} records`);
  return rows.map(({ text }, position) => decodeRecord(text ?? "", id, position));
}

export async function readLast(database: Database, id: string, length: number): Promise<string | undefined> {
  const [row] = await database.rows<{ text: string }>(READ_LAST, JSON.stringify(id), length - 1);
  return row && decodeRecord(row.text, id, length - 1);
}

export async function openLog(database: Database, id: string): Promise<OpenLog> {
  const find = async () =>
    (await database.rows<{ log: string; length: number }>(FIND, JSON.stringify(id)))[0];
  const { log, length } = (await find()) ?? { log: "", length: 0 };

  return readAheadLog(length, async (last, count) => {
    const values = [log, last - count + 1, last, READ_AHEAD_SIZE];
    const rows = await database.rows<{ position: number; text: string }>(READ_BACKWARDS, ...values);
    const unbroken = rows.filter(({ position }, index) => position === last - index);
    if (unbroken.length > 0) return unbroken.map(({ text, position }) => decodeRecord(text, id, position));
    throw (await find())?.log === log ? damagedLog(id, `record ${last} is missing`) : deletedMeanwhile(id);
  });
}

export async function deleteLog(database: Database, id: string): Promise<void> {
  await database.rows(DELETE, JSON.stringify(id));
}

export async function listLogs(database: Database): Promise<string[]> {
  const rows = await database.rows<{ id: string }>("SELECT id FROM agentfold_logs");
  return rows.map(({ id }) => JSON.parse(id) as string);
}
