import { AgentError } from "../errors.js";

/** Only the caller's own functions, such as `getDeps`, throw anything else. */
export function toAgentError(cause: unknown): AgentError {
  if (cause instanceof AgentError) return cause;
  return new AgentError("invalid_config", cause instanceof Error ? cause.message : String(cause), { cause });
}
