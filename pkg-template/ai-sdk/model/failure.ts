// Turns the AI SDK's errors into ones that the router can classify, and that are safe to log.
//
// The original is never kept as a cause: it holds the request's URL and body, and the whole response.

import { isObject } from "../../bridge/encode.js";
import { AgentError, type ErrorCode } from "../../errors.js";
import { redact } from "../../redact.js";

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
  ) {
    super(message);
  }
}

export function cutOff(): AgentError {
  return new AgentError("network", "the reply was cut off before its end", { retryable: true });
}

/** For anything that a call threw. */
export function toFailure(thrown: unknown): Error {
  if (thrown instanceof AgentError || thrown instanceof ProviderError) return thrown;
  const { name, message = String(thrown), statusCode, responseBody } = Object(thrown);
  if (statusCode >= 300) {
    const report = findReport(parseBody(responseBody));
    return providerError(
      `HTTP ${statusCode}: ${report.message ?? (responseBody || message)}`,
      statusCode,
      report,
    );
  }
  const code = CODES_BY_NAME[name] ?? (NETWORK_MESSAGES.test(message) ? "network" : "provider");
  return new AgentError(code, redact(message), { retryable: code === "network" || code === "timeout" });
}

/** For a stream's `error` part, which holds an error of the AI SDK's or what the provider sent. */
export function reportedFailure(error: unknown): Error {
  if (error instanceof Error && error.name in CODES_BY_NAME) return toFailure(error);
  const report = findReport(error);
  const status = [report.statusCode, report.code].map(Number).find((code) => code >= 400 && code < 600);
  return providerError(String(report.message ?? JSON.stringify(error)), status ?? NO_STATUS, report);
}

function providerError(message: string, status: number, report: Record<string, unknown>): ProviderError {
  const code = redact(JSON.stringify([report.type, report.code, report.details]));
  // This is where providers quote the key, which may have any shape.
  const shown = status === 401 ? "HTTP 401: the provider refused the key" : redact(message);
  return new ProviderError(shown, status, code);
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
