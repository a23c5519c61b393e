// A stream in each protocol besides Chat Completions.

import { node } from "../hosts/node.mjs";
import { measure } from "../measure.mjs";
import { againstTable } from "../report/against.mjs";
import { mediansOf, section, timingTable } from "../report/markdown.mjs";

const PLAN = {
  contenders: ["agentfold", "pi", "ai-sdk"],
  workloads: ["stream-responses", "stream-anthropic", "stream-gemini"],
  runs: 2,
};

export async function protocolsPart(options) {
  const { rows, runs } = await measure(node, PLAN, options);
  if (rows.length === 0) return undefined;
  return {
    ...section("Other protocols", `CPU time in Node. ${mediansOf(runs)}`, timingTable(rows)),
    targets: againstTable(rows),
  };
}
