// Prints the table in docs/reference/search.md. With names of parts as arguments, it measures only those.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { table } from "../report/markdown.mjs";

const SAMPLES = fileURLToPath(new URL("samples.mjs", import.meta.url));
const TITLES = { agentfold: "agentfold", orama: "Orama", miniSearch: "MiniSearch" };
const TIMED_RUNS = 3;

const score = (value) => value.toFixed(3);
const duration = ({ ms }) => `${Number(ms.toPrecision(3)).toLocaleString("en")} ms`;
const megabytes = (value) => `${value.toFixed(0)} MB`;

/** Each has its contenders, and its rows with how a sample is shown in them. */
const PARTS = {
  quality: {
    contenders: ["agentfold", "orama", "miniSearch"],
    rows: {
      "nDCG@10 by words: Cranfield": (it) => score(it.cranfield),
      "nDCG@10 by words: XQuAD, English": (it) => score(it["xquad-en"]),
      "nDCG@10 by words: XQuAD, German": (it) => score(it["xquad-de"]),
      "nDCG@10 by words: XQuAD, Chinese": (it) => score(it["xquad-zh"]),
    },
  },
  hybrid: {
    contenders: ["agentfold", "orama"],
    rows: { "nDCG@10 by both: Cranfield": (it) => score(it.ndcg) },
  },
  words: {
    isTimed: true,
    contenders: ["agentfold", "miniSearch"],
    rows: { "A query by words over 100,000 passages": duration },
  },
  vectors: {
    isTimed: true,
    contenders: ["agentfold", "orama"],
    rows: {
      "A query over 100,000 vectors": duration,
      "How much of the exact top ten it finds": (it) => `${(100 * it.kept).toFixed(1)}%`,
    },
  },
  size: {
    contenders: ["agentfold", "orama"],
    rows: {
      "The same query, with agentfold's store in files": duration,
      "Its memory outside JavaScript's heap": (it) => megabytes(it.outside),
      "Its memory in JavaScript's heap": (it) => megabytes(it.heap),
    },
  },
  opening: {
    isTimed: true,
    contenders: ["agentfold", "orama"],
    rows: { "Opening 10,000 passages with vectors": duration },
  },
};

function takeSample(part, contender) {
  console.error(`Measuring ${part}: ${TITLES[contender]}`);
  const args = ["--expose-gc", "--max-old-space-size=8192", SAMPLES, part, contender];
  return JSON.parse(execFileSync(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] }));
}

function medianOf(samples) {
  return samples.toSorted((first, second) => first.ms - second.ms)[samples.length >> 1];
}

function measure(part) {
  if (!(part in PARTS))
    throw new Error(`There is no part "${part}". The parts are: ${Object.keys(PARTS).join(", ")}.`);
  const { contenders, rows, isTimed } = PARTS[part];
  const taken = Object.fromEntries(contenders.map((name) => [name, []]));
  // They take turns, since a shared machine's speed drifts.
  for (let run = 0; run < (isTimed ? TIMED_RUNS : 1); run++) {
    for (const name of contenders) taken[name].push(takeSample(part, name));
  }
  const samples = Object.keys(TITLES).map((name) => taken[name] && medianOf(taken[name]));
  return Object.entries(rows).map(([title, show]) => [title, ...samples.map((it) => (it ? show(it) : ""))]);
}

const asked = process.argv.slice(2);
const rows = (asked.length > 0 ? asked : Object.keys(PARTS)).flatMap(measure);
console.log(table(["", ...Object.values(TITLES)], rows));
