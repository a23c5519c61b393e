import { isObject } from "../bridge/encode.js";
import { AgentError } from "../errors.js";

/** What a chat client is shown beyond the conversation itself. Each is off by default. */
export interface Expose {
  /** What sub-agents write and call while they run. */
  children?: boolean;
  /** The tokens that each run used, and their cost if the model has a `price`. */
  usage?: boolean;
}

export function checkExpose(expose: unknown = {}): Expose {
  const isKnown = ([key, value]: [string, unknown]) =>
    ["children", "usage"].includes(key) && (value === undefined || typeof value === "boolean");
  if (isObject(expose) && Object.entries(expose).every(isKnown)) return { ...expose };
  throw new AgentError("invalid_config", "expose must be like { children: true, usage: true }");
}
