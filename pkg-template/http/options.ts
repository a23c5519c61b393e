// The options that a handler, a route and a conversation object have in common.

import { agUi } from "../chat/ag-ui/index.js";
import { aiSdk } from "../chat/ai-sdk/index.js";
import type { ChatProtocol } from "../chat/protocol.js";
import { AgentError } from "../errors.js";

/** A value, or a function that makes it from the Worker's `env` for each request. */
export type FromEnv<Value, Env = unknown> = Value | ((env: Env) => Value | Promise<Value>);

/** The format of a chat endpoint: `"ai-sdk"` for the AI SDK's `useChat`, or `"ag-ui"` for AG-UI clients. */
export type ChatProtocolName = "ai-sdk" | "ag-ui";

export async function fromEnv<Value, Env>(source: FromEnv<Value, Env>, env: Env): Promise<Value> {
  return typeof source === "function" ? (source as (env: Env) => Value)(env) : source;
}

export function chooseProtocol(name: ChatProtocolName = "ai-sdk"): ChatProtocol {
  if (name === "ai-sdk") return aiSdk;
  if (name === "ag-ui") return agUi;
  throw new AgentError("invalid_config", 'protocol must be "ai-sdk" or "ag-ui"');
}
