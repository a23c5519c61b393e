// JSON for values that the caller's code has made already, so that little can be refused.

import { isProgram } from "./encode.js";
import { type Conversions, writeJson } from "./write-json.js";

/** The core's limit for a tool's result. What is past it is not even written out. */
export const LARGEST_RESULT_MB = 32;

const LENIENT: Conversions = {
  convert(value) {
    if (typeof value === "bigint") return String(value);
    return typeof value === "object" && value !== null ? toPlain(value) : value;
  },
  circular: () => "[Circular]",
};

export function stringify(value: unknown): string {
  return writeJson(value, LENIENT, LARGEST_RESULT_MB);
}

/** JSON would make an empty object of each of these. */
function toPlain(value: object): unknown {
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  if (value instanceof Error) return { ...value, name: value.name, message: value.message };
  if (isProgram(value)) throw new TypeError("it holds an agent or a workflow, which the tool must run first");
  if (
    value instanceof Response ||
    value instanceof Blob ||
    value instanceof Promise ||
    Symbol.asyncIterator in value
  ) {
    throw new TypeError(`it holds a ${value.constructor?.name || "stream"}, which the tool must read first`);
  }
  return value;
}
