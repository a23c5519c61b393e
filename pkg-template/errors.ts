/** What a program can branch on. A later release may add codes. */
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
  | "context_busy"
  | "store"
  | "limit_exceeded"
  | "internal";

const RETRYABLE_CODES: ErrorCode[] = ["rate_limited", "network", "timeout"];

export interface AgentErrorDetails {
  retryable?: boolean;
  status?: number;
  retryAfterMs?: number;
  model?: string;
  cause?: unknown;
}

/** Every failure that agentfold reports. An adapter may throw one to tell the router what it met. */
export class AgentError extends Error {
  override readonly name = "AgentError";
  readonly code: ErrorCode;
  /** Whether the same request may succeed later. Default: true for `rate_limited`, `network` and `timeout`. */
  readonly retryable: boolean;
  /** The provider's HTTP status. */
  declare readonly status?: number;
  /** How long the provider asked to be left alone. */
  declare readonly retryAfterMs?: number;
  /** The id of the model that failed. */
  declare readonly model?: string;

  constructor(code: ErrorCode, message: string, details: AgentErrorDetails = {}) {
    const { retryable, status, retryAfterMs, model, cause } = details;
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    this.retryable = retryable ?? RETRYABLE_CODES.includes(code);
    if (status !== undefined) this.status = status;
    if (retryAfterMs !== undefined) this.retryAfterMs = retryAfterMs;
    if (model !== undefined) this.model = model;
  }

  toJSON(): { name: string; code: ErrorCode; message: string } & Omit<AgentErrorDetails, "cause"> {
    return { ...this, message: this.message };
  }
}
