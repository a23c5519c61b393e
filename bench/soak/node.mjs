// `node --expose-gc bench/soak/node.mjs [RUNS]` makes 100,000 runs of many kinds, and fails unless memory stays level.
// Within this checkout, "agentfold" is what `npm run bench` installed in bench/.

import { setImmediate as nextTurn } from "node:timers/promises";
import { bytesHeld, wasmBytes } from "../memory/usage.mjs";
import { KINDS } from "./runs.mjs";

const RUNS = Number(process.argv[2] ?? 100_000);
const AT_ONCE = 20;
const SAMPLES = 10;
/** Over the second half. At 100,000 runs, a leak of 21 bytes for each exceeds it. */
const MOST_GROWTH = 1 << 20;

const held = [];
let done = 0;
console.log("Runs\tHeld (KB)\tOf that, Wasm (KB)");
while (held.length < SAMPLES) {
  while (done < (RUNS * (held.length + 1)) / SAMPLES) {
    await Promise.all(Array.from({ length: AT_ONCE }, () => KINDS[done++ % KINDS.length]()));
    // As between a server's requests. Finalizers run only then.
    await nextTurn();
  }
  held.push(await bytesHeld());
  console.log([done, Math.round(held.at(-1) / 1000), Math.round(wasmBytes() / 1000)].join("\t"));
}

const growth = held.at(-1) - held[SAMPLES / 2 - 1];
console.log(`The second half grew by ${Math.round(growth / 1000)} KB.`);
if (growth > MOST_GROWTH) process.exitCode = 1;
