// A batch is the file that one append writes. Its three lines are described in docs/reference/format.md.

import { createHash, randomUUID } from "node:crypto";
import { open, readFile } from "node:fs/promises";
import { join } from "node:path";
import { damaged, newerLayout } from "../failures.js";
import { exists } from "./disk.js";

const LAYOUT_VERSION = 1;
const NEWLINE = 0x0a;
const HEADER_CHUNK_BYTES = 4096;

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
export async function searchBatchCount(log: string, length: number): Promise<number> {
  let low = 0;
  let high = length + 1;
  while (low < high) {
    const middle = low + Math.floor((high - low) / 2);
    if (await exists(batchPath(log, middle))) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function encodeBatch({ id, position, records }: Batch): string {
  const header: Header = { id, position, count: records.length, nonce: randomUUID() };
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
export async function readHeader(path: string): Promise<Header> {
  const file = await open(path, "r");
  try {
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
  } finally {
    await file.close();
  }
}

function decodeHeader(path: string, [signature = "", header]: string[]): Header {
  const version = Number(/^agentfold-log (\d+)$/.exec(signature)?.[1]);
  if (version > LAYOUT_VERSION) throw newerLayout(path);
  if (version !== LAYOUT_VERSION) throw damaged(path, "its first line is not a signature");
  return decodeLine<Header>(path, header);
}

function encodeLine(value: unknown): string {
  const json = JSON.stringify(value);
  return `${checksum(json)} ${json}`;
}

function decodeLine<Value>(path: string, line = ""): Value {
  const json = line.slice(line.indexOf(" ") + 1);
  if (!line.startsWith(`${checksum(json)} `)) throw damaged(path, "a line does not match its checksum");
  return JSON.parse(json) as Value;
}

function checksum(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}
