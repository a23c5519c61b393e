// Reads a log by position. It never lists the log's directory, which would cost in proportion to the log.

import { stat } from "node:fs/promises";
import type { OpenLog } from "../../bridge/store-extras.js";
import { attempt, damaged, deletedMeanwhile } from "../failures.js";
import { READ_AHEAD_SIZE, readAheadLog } from "../open-log.js";
import { batchPath, countBatches, firstHeader, type Header, readBatch, readHeader } from "./batch.js";
import { hasCode } from "./disk.js";
import { LargeBatch } from "./offsets.js";

/** A batch of up to this many bytes is read whole. */
const SMALL_BATCH_BYTES = 32 * 1024;

/** The batch of this index begins at this position, or would if it existed. */
interface Boundary {
  index: number;
  position: number;
}

export async function openLog(log: string, id: string): Promise<OpenLog> {
  for (;;) {
    const before = await firstHeader(log);
    const [finding] = await Promise.allSettled([findEnd(log, id)]);
    // A log that was deleted or replaced meanwhile can look damaged.
    if (before?.nonce !== (await firstHeader(log))?.nonce) continue;
    if (finding.status === "rejected") throw finding.reason;

    const reader = new LogReader(log, id, before?.nonce, finding.value);
    const read = (position: number, count: number) => reader.readBackwards(position, count);
    return readAheadLog(before ? finding.value.position : 0, read);
  }
}

export async function readLast(log: string, id: string, length: number): Promise<string | undefined> {
  const opened = await openLog(log, id);
  if (opened.length !== length || length === 0) return undefined;
  return opened.at(length - 1);
}

async function findEnd(log: string, id: string): Promise<Boundary> {
  const index = await countBatches(log);
  if (index === 0) return { index, position: 0 };
  const path = batchPath(log, index - 1);
  const last = await readHeader(path);
  if (last.id !== id) throw damaged(path, "it belongs elsewhere");
  return { index, position: last.position + last.count };
}

class LogReader {
  readonly #log: string;
  readonly #id: string;
  readonly #nonce: string | undefined;
  readonly #end: Boundary;
  /** The start of the batch that was read last. */
  #latest: Boundary;
  #large: { index: number; header: Header; batch: LargeBatch } | undefined;

  constructor(log: string, id: string, nonce: string | undefined, end: Boundary) {
    this.#log = log;
    this.#id = id;
    this.#nonce = nonce;
    this.#end = end;
    this.#latest = end;
  }

  readBackwards(position: number, count: number): Promise<string[]> {
    return attempt("read a log", async () => {
      const [reading] = await Promise.allSettled([this.#readBatches(position, count)]);
      if ((await firstHeader(this.#log))?.nonce !== this.#nonce) throw deletedMeanwhile(this.#id);
      if (reading.status === "fulfilled") return reading.value;
      throw hasCode(reading.reason, "ENOENT") ? damaged(this.#log, "a batch is missing") : reading.reason;
    });
  }

  async #readBatches(position: number, count: number): Promise<string[]> {
    const records: string[] = [];
    let bytes = 0;
    for (let index = await this.#findBatch(position); index >= 0 && records.length < count; index--) {
      const { size } = await stat(batchPath(this.#log, index));
      if (size > SMALL_BATCH_BYTES)
        return records.length > 0 ? records : this.#readLarge(index, size, position, count);
      bytes += size;
      if (bytes > READ_AHEAD_SIZE) break;
      records.push(...(await this.#readWhole(index, position - records.length)));
    }
    return records;
  }

  async #readWhole(index: number, position: number): Promise<string[]> {
    const batch = await readBatch(batchPath(this.#log, index));
    const offset = this.#offsetIn(index, { ...batch, count: batch.records.length }, position);
    return batch.records.slice(0, offset + 1).reverse();
  }

  async #readLarge(index: number, size: number, position: number, count: number): Promise<string[]> {
    if (this.#large?.index !== index) {
      const path = batchPath(this.#log, index);
      const header = await readHeader(path);
      this.#large = { index, header, batch: new LargeBatch(path, header, size) };
    }
    const { header, batch } = this.#large;
    if (header.count === 1) return this.#readWhole(index, position);
    return batch.readBackwards(this.#offsetIn(index, header, position), count);
  }

  /** Checks that the batch holds `position`, and gives where. */
  #offsetIn(index: number, batch: Pick<Header, "id" | "position" | "count">, position: number): number {
    const offset = position - batch.position;
    if (batch.id !== this.#id || offset < 0 || offset >= batch.count) {
      throw damaged(batchPath(this.#log, index), "it belongs elsewhere");
    }
    this.#latest = { index, position: batch.position };
    return offset;
  }

  /** No batch is empty, so a position near a known boundary is in a batch near it. That bounds the search. */
  async #findBatch(position: number): Promise<number> {
    let low = 0;
    let high = position;
    for (const known of [this.#end, this.#latest]) {
      const estimate = known.index + position - known.position;
      const isBefore = position < known.position;
      low = Math.max(low, isBefore ? estimate : known.index);
      high = Math.min(high, isBefore ? known.index - 1 : estimate);
    }
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      const header = await readHeader(batchPath(this.#log, middle));
      if (header.position > position) high = middle - 1;
      else low = middle;
    }
    return low;
  }
}
