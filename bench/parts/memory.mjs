// What agentfold's contexts hold, and its peak under many runs.

import { join } from "node:path";
import { bundleContender } from "../bundle.mjs";
import { runNode } from "../hosts/node.mjs";
import { kilobytes, rounded, section, table, verdict } from "../report/markdown.mjs";

const PROGRAMS = join(import.meta.dirname, "..", "memory");
const WORKER_BYTES = 128_000_000;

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
  const rows = [];
  for (const shape of CASES) rows.push(await contextRow(shape));
  const header = [
    "Contexts",
    "Messages in each",
    "Characters in each",
    "Text",
    "Held by each",
    "Limit",
    "Result",
  ];
  const limit = "The limit for a context is three times its text, plus 256 bytes a message.";
  return section("Memory", limit, table(header, rows), await peakSentence());
}

async function contextRow({ contexts, messages, length }) {
  const shape = [contexts, messages, length];
  const program = join(PROGRAMS, "context.mjs");
  const { held, entries, textBytes } = await runNode(["--expose-gc", program, ...shape.map(String)]);
  const limit = 3 * textBytes + 256 * entries;
  return [...shape.map(rounded), ...[textBytes, held, limit].map(kilobytes), verdict(held, limit)];
}

async function peakSentence() {
  const bundle = await bundleContender("agentfold", "openai-compat", "browser");
  const peak = await runNode([join(PROGRAMS, "peak.mjs"), bundle]);
  const limit = `a Worker's ${WORKER_BYTES / 1e6} MB: ${verdict(peak, WORKER_BYTES)}`;
  return `In Node, the 500 runs of \`concurrent\` peak at ${rounded(peak / 1e6)} MB, against ${limit}.`;
}
