// What both transports know of the Responses API.

import type { Fields } from "../bridge/encode.js";
import { fieldsOf } from "./json-text.js";

const LAST_EVENTS: unknown[] = [
  "response.completed",
  "response.incomplete",
  "response.failed",
  "response.cancelled",
  "response.done",
];

export function isLastEvent({ type }: Fields): boolean {
  return LAST_EVENTS.includes(type);
}

/** An error that is no part of a response. Some servers give it no type. */
export function isErrorEvent({ type, error, id }: Fields): boolean {
  return type === "error" || (type === undefined && id === undefined && Boolean(error));
}

export function hasFailed({ status, error }: Fields): boolean {
  return status === "failed" || status === "cancelled" || Boolean(error);
}

/** Any status that is not known to be final is worth waiting on. Without a status, the output tells. */
export function hasEnded(response: Fields): boolean {
  const { status, output } = response;
  if (hasFailed(response) || status === "completed" || status === "incomplete") return true;
  return !status && Array.isArray(output) && output.length > 0;
}

/** The core goes by the response's status, which this event may leave out. */
export function withCancellationAsFailure(payload: string, event: Fields): string {
  if (event.type !== "response.cancelled") return payload;
  const response = { ...fieldsOf(event.response), status: "cancelled" };
  return JSON.stringify({ type: "response.failed", response });
}

/** For a request that has no body. */
export function withoutContentType(headers: Record<string, string>): Record<string, string> {
  const { "content-type": _, ...others } = headers;
  return others;
}

/** Frees the connection of a response that nobody will read. */
export function discard(response: Response): void {
  response.body?.cancel().catch(() => {});
}
