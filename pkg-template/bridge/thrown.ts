// Tells the core what the caller's code, or the network, threw.

import { AgentError } from "../errors.js";
import { contentsOf } from "./contents.js";
import { stringify } from "./stringify.js";
import type { Table } from "./table.js";

const MOST_CHARACTERS = 100_000;

/** What came of a request is searched for its keys, which runs the getters of what was thrown. */
export function encodeThrown(thrown: unknown, table: Table, isOfRequest: boolean): string {
  const value = table.add(thrown);
  try {
    const { code, status, statusCode, retryable, isRetryable, retryAfterMs, requestId } = Object(thrown);
    const message = describeThrown(thrown).slice(0, MOST_CHARACTERS);
    return stringify({
      message,
      value,
      contents: isOfRequest ? contentsOf(thrown) : undefined,
      code,
      status: status ?? statusCode,
      retryable: retryable ?? isRetryable,
      retryAfterMs,
      requestId,
      model: thrown instanceof AgentError ? thrown.model : undefined,
    });
  } catch {
    return stringify({ message: "something that cannot be read was thrown", value });
  }
}

export function describeThrown(thrown: unknown): string {
  const { message, name, cause } = Object(thrown);
  if (typeof message !== "string") {
    if (typeof thrown === "string" && thrown) return thrown;
    return `${typeof thrown === "object" || thrown === "" ? stringify(thrown) : String(thrown)} was thrown`;
  }
  // Node's `fetch` says only "fetch failed", and keeps the reason in its cause.
  const reason = name === "TypeError" && (cause?.message || cause?.code);
  return reason ? `${message} (${reason})` : message || String(name ?? "Error");
}
