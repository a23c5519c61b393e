// How agentfold's cost grows with the work, and what many tools cost it.

import { node } from "../hosts/node.mjs";
import { measure } from "../measure.mjs";
import { againstTable } from "../report/against.mjs";
import { blocks, mediansOf, section } from "../report/markdown.mjs";
import { growthTable, growthTargets, manyToolsSentence, manyToolsTarget, PAIRS } from "../report/scaling.mjs";

const PLAN = {
  contenders: ["agentfold"],
  workloads: [...PAIRS.flatMap((pair) => pair.workloads), "many-tools"],
  runs: 3,
};

export async function scalingPart(options) {
  const { rows, runs } = await measure(node, PLAN, options);
  if (rows.length === 0) return undefined;
  const lead = `agentfold's CPU time for a pass in Node. ${mediansOf(runs)}`;
  return {
    ...section("Scaling", lead, growthTable(rows), manyToolsSentence(rows)),
    targets: blocks(growthTargets(rows), manyToolsTarget(rows), againstTable(rows)),
  };
}
