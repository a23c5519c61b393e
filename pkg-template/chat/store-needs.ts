// What an agent asks of the place where its history is kept.

import type { Agent } from "../agent.js";
import { core, type ErrorJson, enter } from "../bridge/core.js";
import { encodeProgram, optionsSpec } from "../bridge/options.js";
import { Table } from "../bridge/table.js";
import type { Settings } from "../types/options.js";

/** It cannot work on a history that the client keeps: the client could forge an approval, or strip a label. */
interface StoreNeed {
  /** As in `the tool "pay" needs approval`. */
  reason: string;
  isAboutLabels: boolean;
  /** What an endpoint without a store fails with. */
  error: ErrorJson;
}

export function findStoreNeeds(agent: Agent): StoreNeed[] {
  return search(agent, {}).needs;
}

/** Whether a hook is given the context, and its agent has not said that what the model sees will do. */
export function needsWholeHistory(agent: Agent, { hooks, tools, fullHistory }: Settings): boolean {
  return search(agent, { hooks, tools, fullHistory }).needsWholeHistory;
}

/** The core searches the agent, and its sub-agents and workflows to any depth. */
function search(agent: Agent, settings: Settings): { needs: StoreNeed[]; needsWholeHistory: boolean } {
  const table = new Table();
  const json = encodeProgram(agent.$spec(), optionsSpec(settings), table);
  return JSON.parse(enter(core(), (instance) => instance.findStoreNeeds(table, json)));
}
