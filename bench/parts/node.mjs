// Every contender's CPU time in Node, and agentfold's targets.

import { CONTENDERS } from "../contenders/index.mjs";
import { node } from "../hosts/node.mjs";
import { measure } from "../measure.mjs";
import { againstTable } from "../report/against.mjs";
import { drawChart } from "../report/chart.mjs";
import { blocks, mediansOf, section, timingTable } from "../report/markdown.mjs";
import { targetTable } from "../report/targets.mjs";

const CHARTED = ["stream", "loop", "loop-1k", "partial-rows-200k", "concurrent", "import"];
const PLAN = { contenders: Object.keys(CONTENDERS), workloads: [...CHARTED, "cold", "stream-16k"], runs: 3 };

export async function nodePart(options) {
  const { rows, runs } = await measure(node, PLAN, options);
  if (rows.length === 0) return undefined;
  return {
    ...section("Node", `CPU time. ${mediansOf(runs)}`, timingTable(rows)),
    targets: blocks(targetTable(rows), againstTable(rows)),
    chart: drawChart(rows.filter(({ workload }) => CHARTED.includes(workload))),
  };
}
