// What agentfold must reach in Node, and its goals.

import { CONTENDERS } from "../contenders/index.mjs";
import { rounded, table, verdict } from "./markdown.mjs";

const PEERS = Object.keys(CONTENDERS).filter((name) => CONTENDERS[name].kind === "peer");

/** Each is a workload, a level, the peers whose best is compared, and how many times as fast to be. */
const TARGETS = [
  ["stream", "Must", ["pi"], 2.5],
  ["stream", "Goal", PEERS, 4],
  ["loop", "Must", ["pi"], 4],
  ["loop", "Must", ["xsai"], 1],
  ["loop", "Goal", PEERS, 3],
  ["loop-1k", "Must", ["xsai"], 5],
  ["loop-1k", "Goal", PEERS, 10],
  ["partial-rows-200k", "Must", ["pi"], 3],
  ["partial-rows-200k", "Goal", ["pi"], 8],
  ["concurrent", "Must", ["pi"], 2],
  ["concurrent", "Goal", PEERS, 2],
  ["import", "Must", ["pi"], 3],
  ["import", "Goal", ["xsai"], 0.5],
];

/** Leaves out a target unless everything that it compares was measured. */
export function targetTable(rows) {
  const lines = [];
  for (const [workload, level, peers, times] of TARGETS) {
    const figures = rows.find((row) => row.workload === workload)?.figures;
    if (!["agentfold", ...peers].every((name) => figures?.[name])) continue;

    const [best] = peers.toSorted((a, b) => figures[a].ms - figures[b].ms);
    const against = `${CONTENDERS[best].title}${peers.length > 1 ? ", the best peer" : ""}`;
    const [ours, theirs] = [figures.agentfold.ms, figures[best].ms];
    // Noise can put a cold start below that of the empty process.
    const outcome =
      ours > 0 && theirs > 0
        ? [rounded(theirs / ours), verdict(ours, theirs / times)]
        : ["", "lost in noise"];
    lines.push([`\`${workload}\``, level, against, String(times), ...outcome]);
  }
  return table(["Workload", "Level", "Against", "Times as fast: wanted", "Measured", "Result"], lines);
}
