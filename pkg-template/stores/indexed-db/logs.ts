import type { OpenLog } from "../../bridge/store-extras.js";
import { damagedLog, deletedMeanwhile } from "../failures.js";
import { READ_AHEAD_SIZE, readAheadLog } from "../open-log.js";
import { randomTag } from "../records.js";
import { resultOf, type Tables, type Transact, visitBackwards } from "./connection.js";
import { nonceKey, recordRange, wholeRange } from "./layout.js";

export async function loadLog(tables: Tables, id: string): Promise<string[]> {
  const length = await lengthOf(tables, id);
  const records: string[] = await resultOf(tables.records.getAll(recordRange(id)));
  if (records.length !== length) throw damagedLog(id, `it has ${records.length} records and not ${length}`);
  return records;
}

export async function appendToLog(tables: Tables, id: string, position: number, records: string[]) {
  if ((await lengthOf(tables, id)) !== position) return false;
  if (records.length === 0) return true;
  // Unlike `put`, `add` aborts the transaction rather than replace a record.
  for (const [offset, record] of records.entries()) tables.records.add(record, [id, position + offset]);
  tables.lengths.put(position + records.length, id);
  if (position === 0) tables.records.put(randomTag(), nonceKey(id));
  return true;
}

export function deleteLog(tables: Tables, id: string): void {
  tables.lengths.delete(id);
  tables.records.delete(wholeRange(id));
}

export async function listLogs(tables: Tables): Promise<string[]> {
  const ids = await resultOf(tables.lengths.getAllKeys());
  return ids.map(String);
}

export function recordAt(tables: Tables, id: string, position: number): Promise<string | undefined> {
  return resultOf(tables.records.get([id, position]));
}

export async function lengthOf(tables: Tables, id: string): Promise<number> {
  return (await resultOf<number | undefined>(tables.lengths.get(id))) ?? 0;
}

export async function openLog(read: Transact, id: string): Promise<OpenLog> {
  const opened = await read((tables) => stateOf(tables, id));
  return readAheadLog(opened.length, (position, count) =>
    read(async (tables) => {
      const { length, nonce } = await stateOf(tables, id);
      if (nonce !== opened.nonce || length < opened.length) throw deletedMeanwhile(id);
      return readBackwards(tables, id, position, count);
    }),
  );
}

/** The nonce tells a log from a later one of the same id. A log of the first release has none. */
async function stateOf(tables: Tables, id: string): Promise<{ length: number; nonce: unknown }> {
  const [length, nonce] = await Promise.all([
    lengthOf(tables, id),
    resultOf(tables.records.get(nonceKey(id))),
  ]);
  return { length, nonce };
}

async function readBackwards(tables: Tables, id: string, last: number, count: number): Promise<string[]> {
  const records: string[] = [];
  let size = 0;
  await visitBackwards<string>(tables.records, recordRange(id, last - count + 1, last), (record, key) => {
    const [, position] = key as [string, number];
    if (position !== last - records.length) return false;
    records.push(record);
    size += record.length;
    return size < READ_AHEAD_SIZE;
  });
  if (records.length === 0) throw damagedLog(id, `record ${last} is missing`);
  return records;
}
