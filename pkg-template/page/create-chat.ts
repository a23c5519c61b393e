import type { Agent } from "../agent.js";
import { checkAgent } from "../chat/check-agent.js";
import { AgentError } from "../errors.js";
import type { Needs } from "../types/deps.js";
import type { Schema } from "../types/schemas.js";
import { actionsOn } from "./actions.js";
import { checkOptions, type OptionalPageOptions } from "./run-options.js";
import { sessionFor } from "./sessions.js";
import type { ChatSetup } from "./task.js";
import type { AgentChat, ChatOptions } from "./types.js";

/** An agent, or a function that is asked for the agent of each run. */
export type AgentSource<Deps, Needed> = AgentWith<Deps, Needed> | (() => AgentWith<Deps, Needed>);

type AgentWith<Deps, Needed> = Agent<Deps, Schema | undefined> & Needs<Needed>;

/**
 * Returns the state and the actions of a chat that runs in the page, for any UI framework. In place of an agent, you can
 * pass a function that returns the agent for each run. Chats with the same `store` and `id` show the same conversation.
 */
export function createChat<Deps = unknown, Needed = unknown>(
  agent: AgentSource<Deps, Needed>,
  ...[options]: NoInfer<OptionalPageOptions<Deps, Needed, ChatOptions>>
): AgentChat {
  const setup = checkSetup(agent, options);
  const session = sessionFor(setup.options);
  return {
    ...actionsOn(session, () => setup),
    getSnapshot: () => session.state,
    subscribe(listener) {
      if (typeof listener !== "function") throw new AgentError("invalid_input", "subscribe takes a function");
      return session.subscribe(listener);
    },
    fork: () => session.fork(),
    refresh: () => session.refresh(),
  };
}

export function checkSetup(agent: unknown, options: unknown): ChatSetup {
  return {
    agent: typeof agent === "function" ? (agent as () => Agent) : checkAgent(agent),
    options: checkOptions<ChatOptions>(options),
  };
}
