// One sample. This folder uses only web APIs, so the same code runs in every host.

import { preparePass } from "./pass.mjs";
import { WORKLOADS } from "./workloads.mjs";

const WINDOW_MS = 250;
const MOST_PASSES = 20;

/** Gives the milliseconds of one pass by `clock`. `load` imports the contender. */
export function sample(name, { load, clock, nextTurn = () => Promise.resolve() }) {
  const workload = WORKLOADS[name];
  return (workload.cold ? coldSample : warmSample)(workload, { load, clock, nextTurn });
}

async function coldSample(workload, { load, clock, nextTurn }) {
  const start = clock();
  await preparePass(await load(), workload, nextTurn)();
  return clock() - start;
}

async function warmSample(workload, { load, clock, nextTurn }) {
  const contender = await load();
  await preparePass(contender, { ...workload, ...workload.warmUp }, nextTurn)();
  const pass = preparePass(contender, workload, nextTurn);
  const mostPasses = workload.runs > 1 ? 1 : MOST_PASSES;
  const deadline = performance.now() + WINDOW_MS;
  const start = clock();
  let passes = 0;
  do {
    await pass();
    passes++;
  } while (passes < mostPasses && performance.now() < deadline);
  return (clock() - start) / passes;
}
