// Sends requests to real workerd, at two compatibility dates, and fails unless its memory stays level.
//
//   npm test -- workerd                   installs the packed package that this uses
//   node bench/soak/workerd.mjs [10000]   needs Node 22, and `ps`

import { execFileSync } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { serve } from "../../tests/package/support/server.mjs";
import { startWorker } from "../../tests/package/support/workerd.mjs";
import { median } from "../median.mjs";
import { freeAddress, liveHeapBytes } from "./workerd/inspector.mjs";
import { planVisits, provide } from "./workerd/visits.mjs";

/** For each date. With under 3,000, a cache of 4 MB may still be filling at the fourth sample. */
const REQUESTS = Number(process.argv[2] ?? 10_000);
const SAMPLES = 10;
const CLIENTS = 8;
/** Longer than workerd takes to notice that a client has gone. */
const SETTLE_MS = 2_500;
/** How far the median of the last three samples may lie above that of the fourth to sixth. */
const TOLERANCE_MB = { wasm: 0.25, heap: 0.5, rss: 40 };

/** The earlier date has no `WeakRef` either, so the package may take another path there. */
const DATES = [
  { title: "The latest compatibility date", hasFinalizers: true },
  {
    title: "The last date with no FinalizationRegistry",
    compatibilityDate: "2025-05-04",
    hasFinalizers: false,
  },
];

for (const date of DATES) await soakAndJudge(date);

async function soakAndJudge(date) {
  console.log(date.title);
  const cleanUps = [];
  const scope = { after: (cleanUp) => cleanUps.push(cleanUp) };
  try {
    const growing = findGrowth(await soak(scope, date));
    console.log(growing.length === 0 ? "Memory is level." : `Not level: ${growing.join(", ")}.`);
    if (growing.length > 0) process.exitCode = 1;
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

async function soak(scope, date) {
  const inspector = await freeAddress();
  const worker = await startWorker(scope, new URL("workerd/worker.mjs", import.meta.url), {
    vars: { BASE_URL: await serve(scope, provide) },
    durableObjects: { CONVERSATIONS: "Conversation" },
    compatibilityDate: date.compatibilityDate,
    inspector,
  });
  let requests = 0;
  let visits = 0;
  const plan = planVisits(worker.origin, (url, init) => {
    requests++;
    return fetch(url, init);
  });

  async function visitUntil(total) {
    while (requests < total) await plan[visits++ % plan.length]();
  }

  const samples = [];
  console.log(toRow(["requests", "Wasm MB", "heap MB", "RSS MB"]));
  for (let round = 1; round <= SAMPLES; round++) {
    await Promise.all(Array.from({ length: CLIENTS }, () => visitUntil((REQUESTS * round) / SAMPLES)));
    await delay(SETTLE_MS);
    const sample = await measure(worker, inspector, date);
    console.log(toRow([requests, ...Object.values(sample).map((megabytes) => megabytes.toFixed(2))]));
    samples.push(sample);
  }
  return samples;
}

async function measure({ origin, pid }, inspector, date) {
  const { instances, bytes, dateHasFinalizers } = await (await fetch(`${origin}/memory`)).json();
  if (instances !== 1) throw new Error(`The Worker made ${instances} Wasm instances.`);
  if (dateHasFinalizers !== date.hasFinalizers) throw new Error("The Worker runs at another date.");
  const rssKilobytes = Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid())], { encoding: "utf8" }));
  const heapBytes = await liveHeapBytes(inspector);
  return { wasm: bytes / 2 ** 20, heap: heapBytes / 2 ** 20, rss: rssKilobytes / 2 ** 10 };
}

function findGrowth(samples) {
  return Object.keys(TOLERANCE_MB).filter((figure) => {
    const values = samples.map((sample) => sample[figure]);
    return median(values.slice(-3)) - median(values.slice(3, 6)) > TOLERANCE_MB[figure];
  });
}

function toRow(cells) {
  return cells.map((cell) => String(cell).padStart(10)).join("");
}
