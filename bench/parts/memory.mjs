// What agentfold's contexts hold, its peak under many runs, and what many tools take.

import { join } from "node:path";
import { bundleContender } from "../bundle.mjs";
import { runNode } from "../hosts/node.mjs";
import { blocks, kilobytes, rounded, section, table, verdict } from "../report/markdown.mjs";

const PROGRAMS = join(import.meta.dirname, "..", "memory");
const WORKER_BYTES = 128_000_000;
const MANY_TOOLS = { runs: 50, mostBytes: 15_000_000 };

/** Wasm memory never shrinks, so a lone context is also charged for the room that reading and sending it took. */
const CASES = [
  { contexts: 20, messages: 1000, length: 40 },
  { contexts: 20, messages: 1000, length: 1000 },
  { contexts: 1, messages: 1000, length: 40 },
  { contexts: 1, messages: 10_000, length: 40 },
  { contexts: 1, messages: 10_000, length: 1000 },
];

export async function memoryPart({ contenders }) {
  if (!contenders.includes("agentfold")) return undefined;
  const measured = [];
  for (const shape of CASES) measured.push(await measureContexts(shape));
  const peak = await measurePeak();
  const toolBytes = await runNode([join(PROGRAMS, "many-tools.mjs"), String(MANY_TOOLS.runs)]);

  const header = ["Contexts", "Messages in each", "Characters in each"];
  const rows = measured.map(({ cells, textBytes, held }) => [
    ...cells,
    kilobytes(textBytes),
    kilobytes(held),
  ]);
  const verdicts = measured.map(({ cells, held, limit }) => [
    ...cells,
    kilobytes(limit),
    verdict(held, limit),
  ]);
  const peakSentence = `In Node, the 500 runs of \`concurrent\` peak at ${rounded(peak / 1e6)} MB. A Worker has ${WORKER_BYTES / 1e6} MB.`;
  const toolsSentence = `With ${MANY_TOOLS.runs} runs of \`many-tools\` in flight at once, Wasm memory grows by ${rounded(toolBytes / 1e6)} MB.`;
  return {
    ...section("Memory", table([...header, "Text", "Held by each"], rows), peakSentence, toolsSentence),
    targets: blocks(
      table([...header, "Limit", "Result"], verdicts),
      `The peak: ${verdict(peak, WORKER_BYTES)}.`,
      `\`many-tools\` in at most ${MANY_TOOLS.mostBytes / 1e6} MB: ${verdict(toolBytes, MANY_TOOLS.mostBytes)}.`,
    ),
  };
}

/** The limit for a context is three times its text, plus 256 bytes a message. */
async function measureContexts({ contexts, messages, length }) {
  const shape = [contexts, messages, length];
  const program = join(PROGRAMS, "context.mjs");
  const { held, entries, textBytes } = await runNode(["--expose-gc", program, ...shape.map(String)]);
  return { cells: shape.map(rounded), held, textBytes, limit: 3 * textBytes + 256 * entries };
}

async function measurePeak() {
  const bundle = await bundleContender("agentfold", "openai-compat", "browser");
  return runNode([join(PROGRAMS, "peak.mjs"), bundle]);
}
