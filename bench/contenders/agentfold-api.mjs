// What the scenarios use of the package. They are handed this, so that they measure a bundle as the workloads do.

export { Agent, AgentContext, tool } from "agentfold";
export { memoryStore } from "agentfold/stores";
export { map, parallel } from "agentfold/workflow";
