// Tells the core what the caller's code, or the network, threw.

import type { Table } from "./encode.js";
import { stringify } from "./stringify.js";

const MOST_OBJECTS = 200;
const MOST_CHARACTERS = 100_000;

export function encodeThrown(thrown: unknown, table: Table): string {
  const value = table.push(thrown) - 1;
  try {
    const { code, status, statusCode, retryable, isRetryable, retryAfterMs } = Object(thrown);
    const message = describe(thrown).slice(0, MOST_CHARACTERS);
    return stringify({
      message,
      value,
      contents: contentsOf(thrown),
      code,
      status: status ?? statusCode,
      retryable: retryable ?? isRetryable,
      retryAfterMs,
    });
  } catch {
    return stringify({ message: "something that cannot be read was thrown", value });
  }
}

export function describe(thrown: unknown): string {
  const { message, name, cause } = Object(thrown);
  if (typeof message !== "string") {
    if (typeof thrown === "string" && thrown) return thrown;
    return `${typeof thrown === "object" || thrown === "" ? stringify(thrown) : String(thrown)} was thrown`;
  }
  // Node's `fetch` says only "fetch failed", and keeps the reason in its cause.
  const reason = name === "TypeError" && (cause?.message || cause?.code);
  return reason ? `${message} (${reason})` : message || String(name ?? "Error");
}

/**
 * The strings that logging it would show, since an HTTP client's error may hold its whole request. The core keeps
 * a `cause` only if these hold no secret. `undefined` if they cannot all be read.
 */
function contentsOf(thrown: unknown): string | undefined {
  const reached = new Set([thrown]);
  let contents = "";
  let objects = 0;
  for (const value of reached) {
    if (typeof value === "string" || value instanceof URL) contents += ` ${value}`;
    else if (typeof value === "object" && value !== null) {
      if (++objects > MOST_OBJECTS || value instanceof Request || value instanceof Response) return;
      for (const member of membersOf(value)) reached.add(member);
    }
    if (contents.length > MOST_CHARACTERS) return;
  }
  return contents;
}

function membersOf(value: object): Iterable<unknown> {
  if (ArrayBuffer.isView(value)) return [];
  if (Symbol.iterator in value && "forEach" in value) return value as Iterable<unknown>;
  const own = Reflect.ownKeys(value).map((key) => Object.getOwnPropertyDescriptor(value, key)?.value);
  // Engines keep these two behind getters.
  return value instanceof Error ? [...own, value.message, value.stack] : own;
}
