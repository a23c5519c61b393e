// What both transports know of the Responses API.

import type { Fields } from "./json-text.js";

const LAST_EVENTS: unknown[] = [
  "response.completed",
  "response.incomplete",
  "response.failed",
  "response.done",
];

export function isLastEvent({ type }: Fields): boolean {
  return LAST_EVENTS.includes(type);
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
