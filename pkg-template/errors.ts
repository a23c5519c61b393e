import type { Usage } from "./types/messages.js";

/** The cause of an `AgentError`. A later release may add codes, so give a `switch` a default. */
export type ErrorCode =
  | "invalid_config"
  | "invalid_input"
  | "unknown_model"
  | "auth"
  | "quota"
  | "rate_limited"
  | "context_overflow"
  | "bad_request"
  | "provider"
  | "network"
  | "timeout"
  | "invalid_response"
  | "invalid_output"
  | "scope_violation"
  | "hook_failed"
  | "tool_failed"
  | "context_busy"
  | "store"
  | "limit_exceeded"
  | "internal";

const RETRYABLE_CODES: ErrorCode[] = ["rate_limited", "network", "timeout"];

interface PlainDetails {
  retryable?: boolean;
  status?: number;
  retryAfterMs?: number;
  model?: string;
  requestId?: string;
  usage?: Usage;
}

export type AgentErrorDetails = PlainDetails & { cause?: unknown };

/**
 * The error that agentfold throws. Check `code` to find the cause. An adapter can throw one too, to control
 * whether its request is retried.
 */
export class AgentError extends Error {
  override readonly name = "AgentError";
  readonly code: ErrorCode;
  /**
   * Whether the same request may succeed later, as after a rate limit or an overload. If you create an error
   * yourself, this defaults to true only for `rate_limited`, `network` and `timeout`.
   */
  readonly retryable: boolean;
  /** The provider's HTTP status. */
  declare readonly status?: number;
  /** How long the provider asked you to wait before the next request. */
  declare readonly retryAfterMs?: number;
  /** The id of the model that failed. */
  declare readonly model?: string;
  /** The provider's id for the request that failed, which its support asks for. */
  declare readonly requestId?: string;
  /** If a run failed with this error, the tokens that the run had used, across pauses and including its sub-agents. */
  declare readonly usage?: Usage;

  constructor(code: ErrorCode, message: string, details: AgentErrorDetails = {}) {
    const { retryable, status, retryAfterMs, model, requestId, usage, cause } = details;
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    this.retryable = retryable ?? RETRYABLE_CODES.includes(code);
    if (status !== undefined) this.status = status;
    if (retryAfterMs !== undefined) this.retryAfterMs = retryAfterMs;
    if (model !== undefined) this.model = model;
    if (requestId !== undefined) this.requestId = requestId;
    if (usage !== undefined) this.usage = usage;
  }

  toJSON(): { name: string; code: ErrorCode; message: string } & PlainDetails {
    return { ...this, message: this.message };
  }
}
