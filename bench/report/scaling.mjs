// The scaling part's figures, and their limits.

import { WORKLOADS } from "../sample/workloads.mjs";
import { rounded, table, verdict } from "./markdown.mjs";

const MANY_TOOLS_MOST_MS = 5;

export const PAIRS = [
  pair("History", "history", { mostGrowth: 10 }),
  pair("Arguments", "string", { mostGrowth: 10 }),
  pair("Arguments, read as they grow", "rows", { mostGrowth: 10 }),
  pair("Runs", "runs", { mostGrowth: 10 }),
  pair("Runs that queue for a model", "queue", { mostGrowth: 12 }),
  pair("Sub-agents in a step", "sub-agents", { mostGrowth: 12 }),
  pair("Sub-agents, resumed", "resume", { mostGrowth: 12 }),
  pair("Agents in `parallel`", "parallel", { times: 4, mostGrowth: 4.8 }),
  pair("Items of `map`, with an agent", "map", { mostGrowth: 12 }),
  pair("Items of `map` that wait for approval", "map-approvals", { mostGrowth: 12 }),
  pair("Steps of a run that folds", "steps", { mostGrowth: 12 }),
  pair("Turns to open", "open", { mostGrowth: 12 }),
  // What was folded away should cost a turn nothing.
  pair("Folded turns before a turn", "turn", { mostGrowth: 1.5 }),
];

function pair(what, name, { times = 10, mostGrowth }) {
  return { what, times, mostGrowth, workloads: [`${name}-1x`, `${name}-${times}x`] };
}

/** A pair of which one size was chosen has a row too, with no growth. */
export function growthTable(rows) {
  const lines = [];
  for (const { what, times, workloads } of PAIRS) {
    const [small, large] = workloads.map((name) => msOf(rows, name));
    if (!small && !large) continue;
    const names = workloads.map((name) => `\`${name}\``).join(" to ");
    const figures = [small, large, large / small].map((figure) => (figure ? rounded(figure) : ""));
    lines.push([what, String(times), names, ...figures]);
  }
  return table(["More of", "Times", "Workloads", "From (ms)", "To (ms)", "Growth"], lines);
}

export function growthTargets(rows) {
  const lines = [];
  for (const { what, mostGrowth, workloads } of PAIRS) {
    const [small, large] = workloads.map((name) => msOf(rows, name));
    if (small && large) lines.push([what, String(mostGrowth), verdict(large / small, mostGrowth)]);
  }
  return table(["More of", "Growth of at most", "Result"], lines);
}

export function manyToolsSentence(rows) {
  const ms = msOf(rows, "many-tools");
  const agent = `an agent with ${WORKLOADS["many-tools"].size} tools of 3.6 KB each`;
  return ms && `In \`many-tools\`, a run of one request takes ${rounded(ms)} ms for ${agent}.`;
}

export function manyToolsTarget(rows) {
  const ms = msOf(rows, "many-tools");
  return ms && `\`many-tools\` in at most ${MANY_TOOLS_MOST_MS} ms: ${verdict(ms, MANY_TOOLS_MOST_MS)}.`;
}

/** That of a pass, but for a scenario with a unit of its own. */
function msOf(rows, name) {
  const row = rows.find(({ workload }) => workload === name);
  const { scenario, unit } = WORKLOADS[name];
  return row && row.figures.agentfold.ms * (scenario ? unit.factor : 1);
}
