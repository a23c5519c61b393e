import type { OpenLog } from "../bridge/store-extras.js";
import { AgentError } from "../errors.js";

/** How much may be read ahead, in UTF-16 code units or in bytes. Either way it takes at most 256 KB of memory. */
export const READ_AHEAD_SIZE = 128 * 1024;
// These count records.
const FIRST_READ = 16;
const LONGEST_READ = 128;
/** A step back by more than this is a jump, after which the reader may well go elsewhere. */
const LONGEST_STEP = 16;

/** Gives the record at `position`, and then about `count - 1` before it, as far as `READ_AHEAD_SIZE` allows. */
type ReadBackwards = (position: number, count: number) => Promise<string[]>;

/** For a store in which one read costs little. */
export function plainLog(length: number, read: (position: number) => Promise<string>): OpenLog {
  return {
    length,
    async at(position) {
      if (Number.isInteger(position) && position >= 0 && position < length) return read(position);
      throw new AgentError("store", `A log of ${length} records has none at position ${position}.`);
    },
  };
}

/** For a store in which each read is a round trip. A jump reads one record, and keeps what was read ahead. */
export function readAheadLog(length: number, read: ReadBackwards): OpenLog {
  /** `records[0]` is the one just before `end`. */
  let held = { end: length, records: [] as string[] };
  let previous = length;
  let count = FIRST_READ;

  return plainLog(length, async (position) => {
    const isStep = [previous, held.end - held.records.length].some((from) => isStepBack(from, position));
    previous = position;
    const known = held.records[held.end - 1 - position];
    if (known !== undefined) return known;

    const [record, ...before] = await read(position, isStep ? Math.min(count, position + 1) : 1);
    if (isStep) {
      held = { end: position, records: withinReadAhead(before) };
      count = Math.min(count * 2, LONGEST_READ);
    }
    return record as string;
  });
}

function isStepBack(from: number, to: number): boolean {
  return to < from && from - to <= LONGEST_STEP;
}

function withinReadAhead(records: string[]): string[] {
  let size = 0;
  return records.filter((record) => {
    size += record.length;
    return size <= READ_AHEAD_SIZE;
  });
}
