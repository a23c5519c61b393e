// The options that a handler, a route and a conversation object have in common.

import { agUi } from "../chat/ag-ui/index.js";
import { aiSdk } from "../chat/ai-sdk/index.js";
import type { ChatProtocol } from "../chat/protocol.js";
import { AgentError } from "../errors.js";
import type { AgentHooks } from "../types/hooks.js";
import type { Message } from "../types/messages.js";
import type { Settings } from "../types/options.js";
import type { Schema } from "../types/schemas.js";

/** A value, or a function that makes it from the Worker's `env` for each request. */
export type FromEnv<Value, Env = unknown> = Value | ((env: Env) => Value | Promise<Value>);

/** The format of a chat endpoint: `"ai-sdk"` for the AI SDK's `useChat`, or `"ag-ui"` for AG-UI clients. */
export type ChatProtocolName = "ai-sdk" | "ag-ui";

/**
 * Returns the settings of one owner's run, such as `system`, `tools` or the `budget` that is left. They override the
 * agent's. It is called for every run, including one that continues after an approval or a crash.
 */
export type OwnerOptions<Env = unknown, Deps = unknown> = (
  owner: string,
  env: Env,
) => OwnerSettings<Deps> | Promise<OwnerSettings<Deps>>;

type OwnerSettings<Deps> = Settings<Deps, Schema, AgentHooks<Deps>> | undefined;

/**
 * Returns the earlier messages of a conversation that the store has never had, such as those in your old database. It
 * is not called for a conversation that was deleted.
 */
export type Seed<Env = unknown> = (
  owner: string,
  id: string,
  env: Env,
) => readonly Message[] | undefined | Promise<readonly Message[] | undefined>;

export async function fromEnv<Value, Env>(source: FromEnv<Value, Env>, env: Env): Promise<Value> {
  return typeof source === "function" ? (source as (env: Env) => Value)(env) : source;
}

export function chooseProtocol(name: ChatProtocolName = "ai-sdk"): ChatProtocol {
  if (name === "ai-sdk") return aiSdk;
  if (name === "ag-ui") return agUi;
  throw new AgentError("invalid_config", 'protocol must be "ai-sdk" or "ag-ui"');
}

/** Each of `options` must be of that type, or not be set. */
export function checkTypes(type: "boolean" | "function", options: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(options)) {
    if (value !== undefined && typeof value !== type) {
      throw new AgentError("invalid_config", `${name} must be a ${type}`);
    }
  }
}
