// What code mode saves in requests, and what a script and its calls cost.

import { join } from "node:path";
import { runNode } from "../hosts/node.mjs";
import { median } from "../median.mjs";
import { blocks, kilobytes, mediansOf, rounded, section, table, verdict } from "../report/markdown.mjs";

const PROGRAMS = join(import.meta.dirname, "..", "scripts");
const WAYS = {
  oneByOne: "Direct calls, one in each step",
  atOnce: "Direct calls, all in one step",
  script: "One script",
};
const MOST = { startMs: 10, callMs: 0.3, growth: 12 };

export async function scriptsPart({ contenders, runs = 3 }) {
  if (!contenders.includes("agentfold")) return undefined;
  const traffic = await runNode([join(PROGRAMS, "traffic.mjs")]);
  const samples = [];
  for (let run = 0; run < runs; run++) samples.push(toCosts(await runNode([join(PROGRAMS, "times.mjs")])));
  const [firstMs, startMs, callMs, growth] = ["firstMs", "startMs", "callMs", "growth"].map((name) =>
    median(samples.map((sample) => sample[name])),
  );

  const ways = Object.entries(WAYS).map(([way, title]) => {
    const { requests, bytes } = traffic[way];
    return [title, String(requests), kilobytes(bytes)];
  });
  const costs = [
    ["The first script, which loads the sandbox", `${rounded(firstMs)} ms`],
    ["Starting a later script", `${rounded(startMs)} ms`],
    ["One call in a script", `${rounded(callMs)} ms`],
    ["1,000 calls against 100", `${rounded(growth)} times`],
  ];
  return {
    ...section(
      "Code mode",
      table(["Summing a field of 50 records of 2 KB", "Requests", "Sent"], ways),
      `Wall time in Node. ${mediansOf(runs)}`,
      table(["What", "Cost"], costs),
    ),
    targets: blocks(
      `Starting a script in ${MOST.startMs} ms: ${verdict(startMs, MOST.startMs)}.`,
      `A call in ${MOST.callMs} ms: ${verdict(callMs, MOST.callMs)}.`,
      `1,000 calls in ${MOST.growth} times the time of 100: ${verdict(growth, MOST.growth)}.`,
    ),
  };
}

function toCosts({ first, plain, none, hundred, thousand }) {
  return {
    firstMs: first - plain,
    startMs: none - plain,
    callMs: (thousand - none) / 1000,
    growth: (thousand - none) / (hundred - none),
  };
}
