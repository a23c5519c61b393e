// Puts together the options of one run at an endpoint.

import type { Agent } from "../agent.js";
import { isObject } from "../bridge/encode.js";
import { AgentError } from "../errors.js";
import type { Scope } from "../types/messages.js";
import type { RunOptions, Settings } from "../types/options.js";

export interface Prepared {
  agent: Agent;
  options: RunOptions;
}

interface RunFacts {
  deps: unknown;
  scope: Scope | undefined;
  /** The client's own. It is `null` if that is not known. */
  conversationId: string | null;
}

/** `settings` is what the endpoint's `options` gave. */
export function toRunOptions(settings: unknown, { deps, scope, conversationId }: RunFacts): RunOptions {
  if (settings != null && !isObject(settings)) {
    throw new AgentError("invalid_config", "options must give an object, such as { system, tools, budget }");
  }
  const foreign = ["deps", "context", "signal"].find((name) => settings?.[name] !== undefined);
  if (foreign) throw new AgentError("invalid_config", `options cannot give ${foreign}, which is no setting`);

  const own: Settings = settings ?? {};
  const options = {
    ...own,
    deps,
    scope: own.scope == null ? scope : [own.scope, scope ?? []].flat(),
    $conversationId: conversationId,
    $isBudgetCurrent: own.budget != null,
  };
  return options;
}
