// JSON for values that the caller's code has made already, so that little can be refused.

import { toBase64 } from "./encode.js";

export function stringify(value: unknown): string {
  // Most results are text, and a replacer takes the engine off its fast path.
  if (typeof value === "string") return JSON.stringify(value);
  const ancestors: unknown[] = [];
  const holders: unknown[] = [];

  function replace(this: Record<string, unknown>, key: string, member: unknown): unknown {
    // `member` has been through `toJSON`, which a Node Buffer has.
    const original = this[key];
    if (original instanceof Uint8Array) return toBase64(original);
    if (typeof member === "bigint") return String(member);
    if (typeof member !== "object" || member === null) return member;
    while (holders.length > 0 && holders.at(-1) !== this) {
      holders.pop();
      ancestors.pop();
    }
    if (ancestors.includes(member)) return "[Circular]";
    const plain = toPlain(member);
    ancestors.push(member);
    holders.push(plain);
    return plain;
  }

  return JSON.stringify(value, replace) ?? "null";
}

/** JSON would make an empty object of each of these. */
function toPlain(value: object): unknown {
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  if (value instanceof Error) return { ...value, name: value.name, message: value.message };
  if (value instanceof ArrayBuffer) return toBase64(new Uint8Array(value));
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
