import { AgentError, type ErrorCode } from "../errors.js";

/**
 * Takes the `error` of `useChat`, and returns its code and a message to show. `useChat` itself makes the whole JSON
 * body of a refused request the message. There is no code if the failure was not agentfold's, as with a lost connection.
 */
export function readChatError(error: Error): { code: ErrorCode | undefined; message: string } {
  if (error instanceof AgentError) return { code: error.code, message: error.message };
  const refusal = parseRefusal(error.message);
  if (typeof refusal?.message === "string") return { code: refusal.code, message: refusal.message };
  // An error within a stream is a text that starts with its code.
  const [, code, message = error.message] = /^([a-z_]+): (.*)$/s.exec(error.message) ?? [];
  return { code: code as ErrorCode | undefined, message };
}

function parseRefusal(body: string): { code?: ErrorCode; message?: unknown } | undefined {
  try {
    return JSON.parse(body).error;
  } catch {
    return undefined;
  }
}
