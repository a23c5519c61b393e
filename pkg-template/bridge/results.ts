// Turns whatever a tool returns or throws into JSON. The tool has run by now, so little is refused.

import { isToolContent } from "../tool-content.js";
import { encode, type Table, toBase64 } from "./encode.js";

/** With a `table`, the original is kept there for a schema that may want more than its JSON. */
export function encodeResult(result: unknown, table?: Table): string {
  try {
    if (isToolContent(result)) return `{"isParts":true,"value":${encode(result.parts, "invalid_input")}}`;
    const held = table ? `,"held":${table.push(result) - 1}` : "";
    return `{"value":${stringify(result)}${held}}`;
  } catch (thrown) {
    return JSON.stringify({ unusable: describe(thrown) });
  }
}

export function encodeThrown(thrown: unknown, table: Table): string {
  const value = table.push(thrown) - 1;
  try {
    const { code, status, statusCode, retryable, isRetryable, retryAfterMs } = Object(thrown);
    const message = describe(thrown);
    return stringify({
      message,
      value,
      code,
      status: status ?? statusCode,
      retryable: retryable ?? isRetryable,
      retryAfterMs,
    });
  } catch {
    return stringify({ message: "something that cannot be read was thrown", value });
  }
}

function describe(thrown: unknown): string {
  const { message, name, cause } = Object(thrown);
  if (typeof message !== "string") {
    if (typeof thrown === "string" && thrown) return thrown;
    return `${typeof thrown === "object" || thrown === "" ? stringify(thrown) : String(thrown)} was thrown`;
  }
  // Node's `fetch` says only "fetch failed", and keeps the reason in its cause.
  const reason = name === "TypeError" && (cause?.message || cause?.code);
  return reason ? `${message} (${reason})` : message || String(name ?? "Error");
}

function stringify(value: unknown): string {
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
