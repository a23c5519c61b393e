// The size of each contender's bundle, and of agentfold's two entries for browsers.

import { readFile } from "node:fs/promises";
import { gzippedSize, measureSizes, SIZE_TITLES } from "../../scripts/size.mjs";
import { bundleContender } from "../bundle.mjs";
import { CONTENDERS } from "../contenders/index.mjs";
import { kilobytes, section, table, verdict } from "../report/markdown.mjs";

const TARGETS = {
  default: { must: 175_000, goal: 100_000 },
  slim: { must: 140_000, goal: 90_000 },
};

export async function sizesPart({ contenders }) {
  const entries = contenders.includes("agentfold") && (await entryTable());
  return section("Size", await bundleTable(contenders), entries);
}

async function bundleTable(contenders) {
  const rows = [];
  for (const name of contenders) {
    const code = await readFile(await bundleContender(name, "openai-compat", "browser"));
    rows.push([CONTENDERS[name].title, kilobytes(code.length), kilobytes(gzippedSize(code))]);
  }
  return table(["An agent with one tool", "Minified", "Gzipped"], rows);
}

async function entryTable() {
  const sizes = await measureSizes("bench");
  const rows = Object.entries(TARGETS).map(([key, { must, goal }]) => [
    SIZE_TITLES[key],
    kilobytes(sizes[key]),
    ...[must, goal].map((limit) => `${kilobytes(limit)}: ${verdict(sizes[key], limit)}`),
  ]);
  return table(["All of agentfold's main entry", "Gzipped", "Must", "Goal"], rows);
}
