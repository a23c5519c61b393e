import { type Check, checkFields, count, countOrInfinity, mustBe, optional } from "../checks.js";

/** What one script may use. If it needs more, it ends with an error result, which it cannot catch. */
export interface CodeLimits {
  /**
   * The memory that the script may use. The arguments and results of its calls may add up to as much again.
   * Default: 32.
   */
  memoryMb?: number | undefined;
  /**
   * How long the script may compute. Waiting for a tool does not count, and each call adds a millisecond. A script
   * never blocks the thread for longer than this. Default: 500.
   */
  cpuMs?: number | undefined;
  /** How many tool calls the script may make. Default: 1,000. */
  calls?: number | undefined;
  /** The length of the value's JSON and the logs together. A longer value is an error, and logs are cut. Default: 30,000. */
  resultChars?: number | undefined;
}

export type Limits = Record<keyof CodeLimits, number>;

/** With much more, the interpreter would run out of addresses before it met the limit. */
const MOST_MEMORY_MB = 1024;

const memorySize: Check<number> = (value, path) =>
  count(value, path) <= MOST_MEMORY_MB ? (value as number) : mustBe(path, `at most ${MOST_MEMORY_MB}`);

export const checkLimits: Check<Limits> = (value, path) => {
  const given = checkFields(value ?? {}, path, {
    memoryMb: optional(memorySize),
    cpuMs: optional(countOrInfinity),
    calls: optional(countOrInfinity),
    resultChars: optional(countOrInfinity),
  });
  const { memoryMb = 32, cpuMs = 500, calls = 1000, resultChars = 30_000 } = given;
  return { memoryMb, cpuMs, calls, resultChars };
};

/** What the model is told, with what it can do about it. */
export function describeExcess(limit: keyof Limits, limits: Limits): string {
  return {
    memoryMb: `The script passed its memory limit of ${limits.memoryMb} MB. Work on less data.`,
    cpuMs: `The script passed its CPU time limit of ${limits.cpuMs} ms. Look for an endless loop, or do less.`,
    calls: `The script passed its limit of ${limits.calls} tool calls. Make fewer.`,
    resultChars: `The script's result is over its size limit of ${limits.resultChars} characters. Return less.`,
  }[limit];
}
