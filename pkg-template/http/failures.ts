// What a client is told of a failure. The error itself goes to `onError`.

import { errorForClient } from "../bridge/mask.js";
import { checkExpose, type Expose } from "../chat/expose.js";
import type { Disclosure, Failure } from "../chat/protocol.js";
import { AgentError, type ErrorCode } from "../errors.js";

export type OnError = (error: unknown) => void;

/** A provider's own words can name accounts, hosts and models, so each code has a fixed text. */
const TEXTS: Record<ErrorCode, string> = {
  invalid_config: "the server is set up wrongly",
  invalid_input: "the request is not valid",
  unknown_model: "the server is set up with an unknown model",
  auth: "the model's provider refused the server's credentials",
  quota: "the server's quota at the model's provider is used up",
  rate_limited: "the model's provider is limiting requests; try again shortly",
  context_overflow: "the conversation is too long for the model",
  bad_request: "the model's provider refused the request",
  provider: "the model's provider failed",
  network: "the model's provider could not be reached",
  timeout: "the reply took too long",
  invalid_response: "the model's reply could not be read",
  invalid_output: "the model's reply was not in the required form",
  scope_violation: "no model is cleared for this conversation's data",
  hook_failed: "the server's own code failed",
  tool_failed: "a tool failed",
  context_busy: "another request is running on this conversation",
  store: "the conversation could not be loaded or stored",
  limit_exceeded: "one of the server's limits was passed",
  internal: "the server failed",
};

/** The failures that can come before a run has done anything, and so get a status in place of a stream. */
const STATUSES: Partial<Record<ErrorCode, number>> = {
  invalid_input: 400,
  context_busy: 409,
  limit_exceeded: 413,
  invalid_config: 500,
  unknown_model: 500,
  store: 500,
};

/** Unlike the other limits, this one is for whoever runs the server to mend. */
export class NoRoomError extends AgentError {
  constructor(message: string) {
    super("limit_exceeded", message);
  }
}

export function refusal(
  status: number,
  code: ErrorCode,
  message: string,
  headers?: Record<string, string>,
): Response {
  return Response.json({ error: { code, message } }, { status, headers });
}

export function hasStatus(error: AgentError): boolean {
  return error.code in STATUSES;
}

/** Makes whatever `respond` throws into a coded response. */
export async function guard(respond: () => Promise<Response>, onError?: OnError): Promise<Response> {
  try {
    return await respond();
  } catch (error) {
    const code = error instanceof AgentError ? error.code : "internal";
    const status = STATUSES[code] ?? 500;
    if (status >= 500 || error instanceof NoRoomError) report(error, onError);
    // What is wrong with its own request, the client may know.
    return refusal(status, code, code === "invalid_input" ? (error as Error).message : TEXTS[code]);
  }
}

export function report(error: unknown, onError: OnError = console.error): void {
  // A logger that fails must not take the response with it.
  Promise.resolve(error).then(onError).catch(console.error);
}

export function publicFailure({ code }: AgentError): Failure {
  return { code, message: TEXTS[code] };
}

export function toRemoteClient(expose: Expose | undefined): Disclosure {
  return { ...checkExpose(expose), failure: publicFailure, toolError: errorForClient };
}
