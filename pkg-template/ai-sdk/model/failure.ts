// Turns the AI SDK's errors into ones that the router can classify, and that are safe to log.
//
// The original is never kept as a cause: it holds the request's URL and body, and the whole response.

import { isObject } from "../../bridge/encode.js";
import { AgentError, type ErrorCode } from "../../errors.js";
import { readRequestId } from "../../request-id.js";
import { readRetryAfter } from "../../retry-after.js";
import type { KeyRemover } from "./keys.js";

const CODES_BY_NAME: Record<string, ErrorCode> = {
  AI_LoadAPIKeyError: "auth",
  AI_InvalidArgumentError: "bad_request",
  AI_InvalidPromptError: "bad_request",
  AI_UnsupportedFunctionalityError: "bad_request",
  AI_EmptyResponseBodyError: "invalid_response",
  AI_InvalidResponseDataError: "invalid_response",
  AI_JSONParseError: "invalid_response",
  AI_TypeValidationError: "invalid_response",
  // One with a failing status never gets as far as this table.
  AI_APICallError: "network",
  TimeoutError: "timeout",
};

/** What each runtime's `fetch` says of a lost connection. The AI SDK wraps only some. */
const NETWORK_MESSAGES = /fetch failed|failed to fetch|load failed|network|terminated|connection/i;

/** The router's status for a failure that was reported within a stream. */
const NO_STATUS = 0;

/**
 * What a provider reported, for the router to classify as it does for the built-in protocols. The AI SDK's
 * `isRetryable` is left behind, since it holds for a 429 that means no credit too.
 */
class ProviderError extends Error {
  override readonly name = "ProviderError";

  constructor(
    message: string,
    readonly status: number,
    /** The provider's own names for the failure. */
    readonly code: string,
    readonly retryAfterMs: number | undefined,
    /** Set only where the provider said so itself. */
    readonly retryable: boolean | undefined,
  ) {
    super(message);
  }
}

/** Carries a stream's `error` part, which holds an error of the AI SDK's or what the provider sent. */
export class FailureInStream extends Error {
  constructor(cause: unknown) {
    super("the stream reported a failure", { cause });
  }
}

interface Report {
  message: string;
  status: number;
  fields: Record<string, unknown>;
  headers?: Record<string, string>;
}

type RemoveKeys = (text: string) => string;

export function cutOff(): AgentError {
  return new AgentError("network", "the reply was cut off before its end");
}

/** For anything that a call threw. `replyHeaders` are those of a reply that had begun. */
export function toFailure(thrown: unknown, keys: KeyRemover, replyHeaders?: Record<string, string>): Error {
  const failure = classify(thrown, keys.fromMessage);
  const requestId = readRequestId(replyHeaders ?? headersOf(thrown));
  return requestId ? Object.assign(failure, { requestId: keys.fromId(requestId) }) : failure;
}

function headersOf(thrown: unknown): Record<string, string> | undefined {
  const { responseHeaders, cause } = Object(thrown);
  // The AI Gateway's errors wrap the one that has the response.
  return responseHeaders ?? cause?.responseHeaders;
}

function classify(thrown: unknown, removeKeys: RemoveKeys): Error {
  if (thrown instanceof AgentError) return thrown;
  if (thrown instanceof FailureInStream) return fromStream(thrown.cause, removeKeys);
  const { name, message = thrown, statusCode: status, responseBody } = Object(thrown);
  if (status >= 300) {
    const fields = findReport(parseBody(responseBody));
    const said = fields.message ?? (responseBody || message);
    const headers = headersOf(thrown);
    return toProviderError(
      { message: `HTTP ${status}: ${toText(said)}`, status, fields, headers },
      removeKeys,
    );
  }
  const code = CODES_BY_NAME[name] ?? (NETWORK_MESSAGES.test(message) ? "network" : "provider");
  return new AgentError(code, removeKeys(toText(message)));
}

function fromStream(error: unknown, removeKeys: RemoveKeys): Error {
  if (error instanceof Error && error.name in CODES_BY_NAME) return classify(error, removeKeys);
  const fields = findReport(error);
  const status = [fields.statusCode, fields.code].map(Number).find((code) => code >= 400 && code < 600);
  const message = toText(fields.message ?? error);
  return toProviderError({ message, status: status ?? NO_STATUS, fields }, removeKeys);
}

function toProviderError(report: Report, removeKeys: RemoveKeys): ProviderError {
  const { message, status, fields, headers = {} } = report;
  // This is where providers quote the key, whole or in part.
  const shown = status === 401 ? "HTTP 401: the provider refused the key" : removeKeys(message);
  const code = removeKeys(JSON.stringify([fields.type, fields.code, fields.details]));
  const advice = headers["x-should-retry"];
  const retryable = advice === "true" || advice === "false" ? advice === "true" : undefined;
  return new ProviderError(shown, status, code, readRetryAfter(headers, fields.details), retryable);
}

/** Mistral's message can be an object. */
function toText(said: unknown): string {
  return isObject(said) ? JSON.stringify(said) : String(said);
}

function findReport(body: unknown): Record<string, unknown> {
  if (typeof body === "string") return { message: body };
  if (Array.isArray(body)) return findReport(body[0]);
  if (!isObject(body)) return {};
  return body.error ? { ...body, ...findReport(body.error) } : body;
}

function parseBody(body: string | undefined): unknown {
  try {
    return JSON.parse(body ?? "");
  } catch {
    return undefined;
  }
}
