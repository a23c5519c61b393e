// Where users run: a page and a Worker.

import { chromium } from "../hosts/chromium.mjs";
import { workerd } from "../hosts/workerd.mjs";
import { measure } from "../measure.mjs";
import { againstTable } from "../report/against.mjs";
import { mediansOf, section, timingTable } from "../report/markdown.mjs";

const PLAN = { contenders: ["agentfold", "pi", "ai-sdk"], workloads: ["stream", "loop", "cold"], runs: 2 };

export const chromiumPart = (options) => runtimePart("Chromium", chromium, options);
export const workerdPart = (options) => runtimePart("workerd", workerd, options);

async function runtimePart(title, host, options) {
  const { rows, runs } = await measure(host, PLAN, options);
  if (rows.length === 0) return undefined;
  return {
    ...section(title, `Wall time. ${mediansOf(runs)}`, timingTable(rows)),
    targets: againstTable(rows),
  };
}
