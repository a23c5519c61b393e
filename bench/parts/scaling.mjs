// How agentfold's cost grows with ten times the work.

import { node } from "../hosts/node.mjs";
import { measure } from "../measure.mjs";
import { mediansOf, rounded, section, table, verdict } from "../report/markdown.mjs";

const MOST_GROWTH = 10;

const PAIRS = [
  { what: "History", workloads: ["history-1x", "history-10x"] },
  { what: "Arguments", workloads: ["string-1x", "string-10x"] },
  { what: "Arguments, read as they grow", workloads: ["rows-1x", "rows-10x"] },
  { what: "Runs", workloads: ["runs-1x", "runs-10x"] },
];

export async function scalingPart(options) {
  const pairs = PAIRS.filter(({ workloads }) => workloads.every((name) => options.workloads.includes(name)));
  const plan = { contenders: ["agentfold"], workloads: pairs.flatMap((pair) => pair.workloads), runs: 3 };
  const { rows, runs } = await measure(node, plan, options);
  if (rows.length === 0) return undefined;

  const msOf = (name) => rows.find(({ workload }) => workload === name).figures.agentfold.ms;
  const measured = pairs.map(({ what, workloads }) => {
    const [small, large] = workloads.map(msOf);
    return { what, names: workloads.map((name) => `\`${name}\``).join(" to "), small, large };
  });
  const lines = measured.map(({ what, names, small, large }) => [
    what,
    names,
    ...[small, large, large / small].map(rounded),
  ]);
  const verdicts = measured.map(({ what, small, large }) => [what, verdict(large / small, MOST_GROWTH)]);
  const header = ["Ten times the", "Workloads", "From (ms)", "To (ms)", "Growth"];
  return {
    ...section(
      "Scaling",
      `agentfold's CPU time for a pass in Node. ${mediansOf(runs)}`,
      table(header, lines),
    ),
    targets: table(["Ten times the", `Growth of at most ${MOST_GROWTH}`], verdicts),
  };
}
