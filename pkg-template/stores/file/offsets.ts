// Reads single records from a large batch, through a file of offsets beside it. That file is only a cache. It is
// made by one pass over the batch, which checks the batch's checksum, and it has a checksum for each record. So any
// mismatch means another pass, which either mends the offsets or finds the damage.

import { createHash, type Hash } from "node:crypto";
import { type FileHandle, writeFile } from "node:fs/promises";
import { damaged } from "../failures.js";
import { READ_AHEAD_SIZE } from "../open-log.js";
import type { Header } from "./batch.js";
import { unlessMissing, withFile } from "./disk.js";

// An entry is the offsets of a record's start and end, and then the start of its checksum.
const OFFSET_BYTES = 6;
const ENTRY_BYTES = 32;
const CHUNK_BYTES = 256 * 1024;
/** The records' line starts with a checksum in hex, and a space. */
const LINE_PREFIX_BYTES = 65;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;

export class LargeBatch {
  readonly #path: string;
  readonly #header: Header;
  readonly #size: number;
  /** The entries, if they could not be saved, as in a directory that is read-only. */
  #unsaved: Buffer | undefined;

  constructor(path: string, header: Header, size: number) {
    this.#path = path;
    this.#header = header;
    this.#size = size;
  }

  /** Gives the record at `index` in the batch, and then up to `count - 1` before it. */
  async readBackwards(index: number, count: number): Promise<string[]> {
    const start = Math.max(0, index - count + 1) * ENTRY_BYTES;
    const end = (index + 1) * ENTRY_BYTES;
    const cachePath = this.#path.replace(/batch$/, "offsets");
    const cached =
      this.#unsaved?.subarray(start, end) ?? (await unlessMissing(readRange(cachePath, start, end)));
    const records = cached?.length === end - start ? await this.#readEntries(cached, index) : undefined;
    if (records) return records;

    const entries = await withFile(this.#path, "r", (file) => this.#findEntries(file));
    await writeFile(cachePath, entries).catch(() => {
      this.#unsaved = entries;
    });
    const reread = await this.#readEntries(entries.subarray(start, end), index);
    if (!reread) throw damaged(this.#path, "it changed while it was read");
    return reread;
  }

  /** The last of `entries` is that of the record at `index`. Gives nothing if one does not match its record. */
  async #readEntries(entries: Buffer, index: number): Promise<string[] | undefined> {
    const all = Array.from({ length: entries.length / ENTRY_BYTES }, (_, at) =>
      decodeEntry(entries, at),
    ).reverse();
    const asked = all[0] as Entry;
    const beyond = all.findIndex(({ start }) => asked.start - start > READ_AHEAD_SIZE);
    const wanted = beyond === -1 ? all : all.slice(0, beyond);
    const from = (wanted.at(-1) as Entry).start;
    if (from >= asked.end || asked.end > this.#size) return undefined;

    const bytes = await readRange(this.#path, from, asked.end);
    const records: string[] = [];
    for (const { start, end, checksum } of wanted) {
      const json = bytes.subarray(start - from, end - from);
      const actual = this.#startChecksum(index - records.length)
        .update(json)
        .digest();
      if (!actual.subarray(0, checksum.length).equals(checksum)) return undefined;
      records.push(JSON.parse(json.toString()) as string);
    }
    return records;
  }

  /** The records' line is a JSON array of strings, so each record runs from one unescaped quote to the next. */
  async #findEntries(file: FileHandle): Promise<Buffer> {
    const { recordsOffset, count } = this.#header;
    const entries: Buffer[] = [];
    const whole = createHash("sha256");
    const lineEnd = this.#size - 1;
    let record: { start: number; hash: Hash } | undefined;
    let isEscaped = false;

    for (let offset = recordsOffset + LINE_PREFIX_BYTES; offset < lineEnd; offset += CHUNK_BYTES) {
      const chunk = await readFrom(file, offset, Math.min(offset + CHUNK_BYTES, lineEnd));
      whole.update(chunk);
      const unhashed = (start: number, end?: number) => chunk.subarray(Math.max(0, start - offset), end);
      for (let at = 0; at < chunk.length; at++) {
        const isQuote = !isEscaped && chunk[at] === QUOTE;
        isEscaped = !isEscaped && chunk[at] === BACKSLASH;
        if (!isQuote) continue;
        if (record) {
          const checksum = record.hash.update(unhashed(record.start, at + 1)).digest();
          entries.push(encodeEntry({ start: record.start, end: offset + at + 1, checksum }));
          record = undefined;
        } else {
          record = { start: offset + at, hash: this.#startChecksum(entries.length) };
        }
      }
      record?.hash.update(unhashed(record.start));
    }

    const prefix = await readFrom(file, recordsOffset, recordsOffset + LINE_PREFIX_BYTES);
    const ending = await readFrom(file, lineEnd, this.#size);
    const isWhole = String(prefix) === `${whole.digest("hex")} ` && String(ending) === "\n";
    if (!isWhole || entries.length !== count) throw damaged(this.#path, "a line does not match its checksum");
    return Buffer.concat(entries);
  }

  /** Ties an entry to its place in this very batch. */
  #startChecksum(index: number): Hash {
    return createHash("sha256").update(`${this.#header.nonce} ${index} `);
  }
}

interface Entry {
  start: number;
  end: number;
  checksum: Buffer;
}

function encodeEntry({ start, end, checksum }: Entry): Buffer {
  const entry = Buffer.allocUnsafe(ENTRY_BYTES);
  entry.writeUIntBE(start, 0, OFFSET_BYTES);
  entry.writeUIntBE(end, OFFSET_BYTES, OFFSET_BYTES);
  checksum.copy(entry, 2 * OFFSET_BYTES);
  return entry;
}

function decodeEntry(entries: Buffer, index: number): Entry {
  const entry = entries.subarray(index * ENTRY_BYTES, (index + 1) * ENTRY_BYTES);
  return {
    start: entry.readUIntBE(0, OFFSET_BYTES),
    end: entry.readUIntBE(OFFSET_BYTES, OFFSET_BYTES),
    checksum: entry.subarray(2 * OFFSET_BYTES),
  };
}

function readRange(path: string, start: number, end: number): Promise<Buffer> {
  return withFile(path, "r", (file) => readFrom(file, start, end));
}

/** Gives fewer bytes only where the file ends. */
async function readFrom(file: FileHandle, start: number, end: number): Promise<Buffer> {
  const bytes = Buffer.allocUnsafe(end - start);
  let filled = 0;
  while (filled < bytes.length) {
    const { bytesRead } = await file.read(bytes, filled, bytes.length - filled, start + filled);
    if (bytesRead === 0) break;
    filled += bytesRead;
  }
  return bytes.subarray(0, filled);
}
