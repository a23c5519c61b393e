// Reads the failures that a socket reports, and words them as the core knows them from HTTP.

import type { Fields } from "../../bridge/encode.js";
import { isObject } from "../../bridge/encode.js";
import { AgentError } from "../../errors.js";
import { readRetryAfter } from "../../retry-after.js";
import { fieldsOf, readMembers, withMembers } from "../json-text.js";
import { hasFailed, isErrorEvent } from "../responses.js";
import type { Message } from "./connection.js";

/** The errors that the whole history on a new socket mends. */
const STALE_SOCKET: unknown[] = ["previous_response_not_found", "websocket_connection_limit_reached"];
/** The statuses that blame what a request says. */
const BAD_REQUESTS = [400, 404, 409, 410, 422];
/** The headers of a refusal that the core reads. */
const ERROR_HEADERS = ["retry-after", "retry-after-ms", "x-should-retry", "x-request-id"];

export function isFailure(event: Fields): boolean {
  return isErrorEvent(event) || event.type === "response.failed" || hasFailed(fieldsOf(event.response));
}

export function isStale(event: Fields): boolean {
  return isFailure(event) && STALE_SOCKET.includes(fieldsOf(errorOf(event)).code);
}

/** Servers have many words for a `previous_response_id` that they do not know. Some only miss the call of a result. */
export function mayBeLostHistory(event: Fields): boolean {
  if (!isFailure(event)) return false;
  const status = statusOf(event);
  if (status !== undefined) return BAD_REQUESTS.includes(status);
  return /previous.response|not.found|invalid.(request|prompt)/i.test(JSON.stringify(errorOf(event)));
}

/** The response that an error would have been over HTTP, if it has a status. */
export function toRefusal({ text, event }: Message): Response | undefined {
  const status = statusOf(event);
  if (status === undefined || isStale(event)) return undefined;
  return new Response(text, { status, headers: errorHeaders(event.headers) });
}

/** Within a stream, the core looks for the status and the wait inside the error. */
export function toErrorEvent({ text, event }: Message): string {
  const { code, details } = fieldsOf(errorOf(event));
  if (isStale(event)) throw new AgentError("network", `the WebSocket can no longer be used (${code})`);
  if (!isErrorEvent(event)) return text;
  const added: Record<string, string> = {};
  const status = statusOf(event);
  if (status !== undefined) added.status_code = String(status);
  const waitMs = readRetryAfter(errorHeaders(event.headers));
  if (waitMs !== undefined) {
    added.details = JSON.stringify([{ retryDelay: `${waitMs / 1000}s` }, details ?? []].flat());
  }
  if (Object.keys(added).length === 0) return text;
  const error = isObject(event.error) ? (readMembers(text).get("error") as string) : text;
  return `{"type":"error","error":${withMembers(error, added)}}`;
}

export function errorHeaders(headers: unknown): Record<string, string> {
  const given = Object.entries(fieldsOf(headers));
  const all = given.map(([name, value]): [string, string] => [name.toLowerCase(), String(value)]);
  const read = all.filter(([name, value]) => ERROR_HEADERS.includes(name) && /^[ -~]*$/.test(value));
  return Object.fromEntries(read);
}

function errorOf(event: Fields): unknown {
  return event.error ?? fieldsOf(event.response).error ?? event;
}

function statusOf(event: Fields): number | undefined {
  const status = Number(event.status ?? event.status_code);
  const isOfError = Number.isInteger(status) && status >= 400 && status < 600;
  return isErrorEvent(event) && isOfError ? status : undefined;
}
