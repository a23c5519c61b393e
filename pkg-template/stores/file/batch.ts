// A batch is the file that one append writes. Its three lines are described in docs/reference/format.md.

import { createHash, randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { damaged, newerLayout } from "../failures.js";
import { exists, unlessMissing, withFile } from "./disk.js";

const LAYOUT_VERSION = 1;
const NEWLINE = 0x0a;
const HEADER_CHUNK_BYTES = 1024;
const SEARCH_GROWTH = 8;

export interface Batch {
  id: string;
  position: number;
  records: string[];
}

export interface Header {
  id: string;
  position: number;
  count: number;
  /** Tells a log from an equal one that was made after it was deleted. */
  nonce: string;
  /** Where the records' line begins in the file. It is not stored. */
  recordsOffset: number;
}

export function batchPath(log: string, index: number): string {
  return join(log, `${index}.batch`);
}

/** One more than the highest index among the names in a log's directory. */
export function batchCount(names: string[]): number {
  const indexes = names.filter((name) => /^\d+\.batch$/.test(name)).map((name) => Number.parseInt(name, 10));
  return indexes.reduce((count, index) => Math.max(count, index + 1), 0);
}

/**
 * For a log that should have `length` records. No batch is empty, so the count stops at one more than that. It is
 * a binary search, since to list the directory would cost in proportion to the log.
 */
export function searchBatchCount(log: string, length: number): Promise<number> {
  return searchBetween(log, 0, length + 1);
}

/** For a log of any length. It throws if the search ends at a batch that was lost, and not at the log's end. */
export async function countBatches(log: string): Promise<number> {
  let low = 0;
  let high = 0;
  while (await exists(batchPath(log, high))) {
    low = high + 1;
    high = low * SEARCH_GROWTH;
  }
  const count = await searchBetween(log, low, high);
  // In this order, since both may have been appended meanwhile.
  const isGap = (await exists(batchPath(log, count + 1))) && !(await exists(batchPath(log, count)));
  if (isGap) throw damaged(log, `batch ${count} is missing`);
  return count;
}

async function searchBetween(log: string, least: number, most: number): Promise<number> {
  let low = least;
  let high = most;
  while (low < high) {
    const middle = low + Math.floor((high - low) / 2);
    if (await exists(batchPath(log, middle))) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function encodeBatch({ id, position, records }: Batch): string {
  const header = { id, position, count: records.length, nonce: randomUUID() };
  return `agentfold-log ${LAYOUT_VERSION}\n${encodeLine(header)}\n${encodeLine(records)}\n`;
}

export async function readBatch(path: string): Promise<Batch> {
  const lines = (await readFile(path, "utf8")).split("\n");
  const { id, position } = decodeHeader(path, lines);
  const records = decodeLine<string[]>(path, lines[2]);
  if (lines.length !== 4 || lines[3] !== "") throw damaged(path, "it does not end after its records");
  return { id, position, records };
}

/** Reads no further than it must, so its cost does not depend on the records. */
export function readHeader(path: string): Promise<Header> {
  return withFile(path, "r", async (file) => {
    const chunks: Buffer[] = [];
    let newlines = 0;
    while (newlines < 2) {
      const { buffer, bytesRead } = await file.read(Buffer.alloc(HEADER_CHUNK_BYTES), 0, HEADER_CHUNK_BYTES);
      if (bytesRead === 0) break;
      const chunk = buffer.subarray(0, bytesRead);
      chunks.push(chunk);
      newlines += chunk.filter((byte) => byte === NEWLINE).length;
    }
    return decodeHeader(path, Buffer.concat(chunks).toString().split("\n"));
  });
}

export function firstHeader(log: string): Promise<Header | undefined> {
  return unlessMissing(readHeader(batchPath(log, 0)));
}

function decodeHeader(path: string, [signature = "", header]: string[]): Header {
  const version = Number(/^agentfold-log (\d+)$/.exec(signature)?.[1]);
  if (version > LAYOUT_VERSION) throw newerLayout(path);
  if (version !== LAYOUT_VERSION) throw damaged(path, "its first line is not a signature");
  const recordsOffset = Buffer.byteLength(`${signature}\n${header}\n`);
  return { ...decodeLine<Header>(path, header), recordsOffset };
}

export function encodeLine(value: unknown): string {
  const json = JSON.stringify(value);
  return `${checksum(json)} ${json}`;
}

export function decodeLine<Value>(path: string, line = ""): Value {
  const json = line.slice(line.indexOf(" ") + 1);
  if (!line.startsWith(`${checksum(json)} `)) throw damaged(path, "a line does not match its checksum");
  return JSON.parse(json) as Value;
}

function checksum(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}
