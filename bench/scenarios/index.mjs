// A scenario measures what only agentfold does, so it uses the package's API and not a contender's. It is
//
//   setUp(api, size, nextTurn) => { prepare?, run, verify }
//
// `api` is contenders/agentfold-api.mjs. A pass calls the three in turn, and only `run` is timed. `verify` is given
// what `run` gave, and throws unless all of the work was done.

import { openConversation, takeTurns } from "./conversation.mjs";
import { foldingRun } from "./folding-run.mjs";
import { manyTools } from "./many-tools.mjs";
import { mappedAgents, mappedApprovals } from "./map.mjs";
import { parallelAgents } from "./parallel.mjs";
import { queuedRuns } from "./queue.mjs";
import { calledSubAgents, resumedSubAgents } from "./sub-agents.mjs";

export const SCENARIOS = {
  queue: queuedRuns,
  "sub-agents": calledSubAgents,
  resume: resumedSubAgents,
  parallel: parallelAgents,
  map: mappedAgents,
  "map-approvals": mappedApprovals,
  steps: foldingRun,
  open: openConversation,
  turn: takeTurns,
  "many-tools": manyTools,
};
