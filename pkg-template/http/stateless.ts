// A conversation whose history the client keeps.

import type { Agent } from "../agent.js";
import { toError } from "../bridge/core.js";
import { JsonAllowance } from "../chat/json-allowance.js";
import type { ClientRequest } from "../chat/protocol.js";
import { findStoreNeeds } from "../chat/store-needs.js";
import { AgentContext } from "../context.js";
import { AgentError } from "../errors.js";
import type { Message } from "../types/messages.js";
import type { RunOptions } from "../types/options.js";
import type { ServedTurn } from "./reply.js";

const MAX_MESSAGES = 20_000;

/** Tells of a wrong set-up before any request. The core checks each run too, with what hooks bring. */
export function refuseStoreNeeds(agent: Agent): void {
  const [need] = findStoreNeeds(agent);
  if (need) throw toError(need.error);
}

/** The whole history is the run's input, so that `beforeRun` sees all that the client says. */
export function answerStateless(agent: Agent, request: ClientRequest, options: RunOptions): ServedTurn {
  const history = request.history();
  checkSize(history);
  const last = history.at(-1);
  if (!last || (last.role === "assistant" && !last.toolCalls?.length)) {
    throw new AgentError("invalid_input", "messages must end with a user's message or a call's result");
  }
  const context = new AgentContext();
  const stateless = { ...options, context, $isStateless: true };
  const run = agent.run(history, stateless);
  // Once a hook has read the context, only a finalizer would free it, which a busy server cannot wait for.
  const dispose = () => context.$held().dispose();
  run.result.then(dispose, dispose);
  return { run, resumed: request.question?.isLatest ? undefined : [] };
}

/** A small body can make a history that is costly, and arguments that come as text hide their values from it. */
function checkSize(history: Message[]): void {
  if (history.length > MAX_MESSAGES) {
    throw new AgentError("limit_exceeded", `the history has over ${MAX_MESSAGES} messages`);
  }
  const allowance = new JsonAllowance();
  for (const message of history) {
    const calls = (message.role === "assistant" && message.toolCalls) || [];
    for (const { args } of calls) {
      if (typeof args === "string") allowance.spend(args);
    }
  }
}
