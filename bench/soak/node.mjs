// `node --expose-gc bench/soak/node.mjs [RUNS]` makes 100,000 runs of many kinds, and fails unless memory stays level.
// Within this checkout, "agentfold" is what `npm run bench` installed in bench/.

import assert from "node:assert/strict";
import { setImmediate as nextTurn } from "node:timers/promises";
import { bytesHeld, instancesHeld, wasmBytes } from "../memory/usage.mjs";
import { makeOwnAgent } from "./own-agent.mjs";
import { KINDS } from "./runs.mjs";
import { trapAndRecover } from "./trap.mjs";

/** With under 50,000, a cache of 4 MB may still be filling in the second half. */
const RUNS = Number(process.argv[2] ?? 100_000);
const AT_ONCE = 20;
const SAMPLES = 10;
/** A trap starts Wasm memory afresh and would hide a leak, so none comes in or just before the second half. */
const TRAPS_AFTER_SAMPLES = [1, 2, 3, SAMPLES];
/** Over the second half. At 100,000 runs, a leak of 21 bytes for each exceeds it. */
const MOST_GROWTH = 1 << 20;

const longLived = makeOwnAgent();
const samples = [];
let done = 0;
console.log("Runs\tHeld (KB)\tOf that, Wasm (KB)");
while (samples.length < SAMPLES) {
  await runUntil((RUNS * (samples.length + 1)) / SAMPLES);
  const sample = { held: await bytesHeld(), wasm: wasmBytes() };
  samples.push(sample);
  console.log([done, kilobytes(sample.held), kilobytes(sample.wasm)].join("\t"));
  assert.equal(instancesHeld(), 1, "An instance that trapped is still in memory.");

  if (TRAPS_AFTER_SAMPLES.includes(samples.length)) {
    await trapAndRecover(longLived);
    console.log("Recovered from a trap.");
  } else {
    await longLived.runAndCheck();
  }
}

const [held, wasm] = ["held", "wasm"].map(growthOf);
console.log(`The second half grew by ${kilobytes(held)} KB, and its Wasm memory by ${kilobytes(wasm)} KB.`);
if (held > MOST_GROWTH || wasm > MOST_GROWTH) process.exitCode = 1;

async function runUntil(total) {
  while (done < total) {
    await Promise.all(Array.from({ length: AT_ONCE }, () => KINDS[done++ % KINDS.length]()));
    // As between a server's requests. Finalizers run only then.
    await nextTurn();
  }
}

function growthOf(figure) {
  return samples.at(-1)[figure] - samples[SAMPLES / 2 - 1][figure];
}

function kilobytes(bytes) {
  return Math.round(bytes / 1000);
}
