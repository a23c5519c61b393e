// What cannot work on a history that the client keeps: the client could forge an approval, or strip a label.

import type { Agent } from "../agent.js";
import { core, type ErrorJson, enter } from "../bridge/core.js";
import { encode } from "../bridge/encode.js";
import { Table } from "../bridge/table.js";

export interface StoreNeed {
  /** As in `the tool "pay" needs approval`. */
  reason: string;
  isAboutLabels: boolean;
  /** What an endpoint without a store fails with. */
  error: ErrorJson;
}

/** The core searches the agent, and its sub-agents and workflows to any depth. */
export function findStoreNeeds(agent: Agent): StoreNeed[] {
  const table = new Table();
  const json = encode(agent.$spec(), "invalid_config", table);
  return JSON.parse(enter(core(), (instance) => instance.findStoreNeeds(table, json)));
}
