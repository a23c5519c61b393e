// One sample of a scenario.

import { setTimeout as delay } from "node:timers/promises";
import { SCENARIOS } from "./index.mjs";

const WINDOW_MS = 250;
const MOST_PASSES = 20;
const SETTLING_MS = 100;

/** Gives the milliseconds of one pass by `clock`. Needs --expose-gc. */
export async function sampleScenario({ scenario, size, warmUp }, { load, clock, nextTurn }) {
  const api = await load();
  const setUp = SCENARIOS[scenario];
  for (let count = 0; count < warmUp.times; count++) {
    await timePass(await setUp(api, warmUp.size, nextTurn), clock);
  }

  const pass = await setUp(api, size, nextTurn);
  await settle();
  let total = 0;
  let passes = 0;
  while (passes < MOST_PASSES && total < WINDOW_MS) {
    total += await timePass(pass, clock);
    passes++;
  }
  return total / passes;
}

/** The garbage, the finalizers and the compiling that the set-up caused must not be on a pass's time. */
async function settle() {
  globalThis.gc();
  await delay(SETTLING_MS);
}

async function timePass({ prepare, run, verify }, clock) {
  await prepare?.();
  const start = clock();
  const outcome = await run();
  const ms = clock() - start;
  await verify(outcome);
  return ms;
}
