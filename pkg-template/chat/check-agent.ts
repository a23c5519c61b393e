import type { Agent } from "../agent.js";
import { AgentError } from "../errors.js";

/** Goes by a method that a workflow lacks, so that an agent from another copy of the package passes. */
export function checkAgent(agent: unknown): Agent {
  if (typeof (agent as Agent | undefined)?.embed === "function") return agent as Agent;
  throw new AgentError("invalid_config", "agent must be an Agent");
}
