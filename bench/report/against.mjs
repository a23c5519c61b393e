// The present build beside the one that `--against` names.

import { WORKLOADS } from "../sample/workloads.mjs";
import { rounded, table, verdict } from "./markdown.mjs";

const MOST_RATIO = 1.1;

/** Gives nothing if no other build was measured. A build that is faster by any amount meets the target. */
export function againstTable(rows) {
  const header = ["Workload", "Unit", "This build", "The other", "Ratio", "Within a tenth"];
  return table(header, rows.filter((row) => row.otherBuild).map(cellsOf));
}

function cellsOf({ workload, figures, otherBuild }) {
  const { unit } = WORKLOADS[workload];
  const [ours, theirs] = [figures.agentfold.ms, otherBuild.ms];
  const ratio = ours / theirs;
  // Noise can put a cold start below that of the empty process.
  const outcome =
    ours > 0 && theirs > 0 ? [rounded(ratio), verdict(ratio, MOST_RATIO)] : ["", "lost in noise"];
  const timings = [ours, theirs].map((ms) => rounded(ms * unit.factor));
  return [`\`${workload}\``, unit.name, ...timings, ...outcome];
}
