// `node many-tools.mjs RUNS` prints how far Wasm memory grows with that many runs of `many-tools` in flight at once.

import * as api from "../contenders/agentfold-api.mjs";
import { WORKLOADS } from "../sample/workloads.mjs";
import { manyTools } from "../scenarios/many-tools.mjs";
import { wasmBytes } from "./usage.mjs";

const runCount = Number(process.argv[2]);

/** No reply comes before every run has sent its request. */
async function runAtOnce(runs, tools) {
  const allSent = Promise.withResolvers();
  let sent = 0;

  function waitForAll() {
    sent++;
    if (sent === runs) allSent.resolve();
    return allSent.promise;
  }

  const { run, verify } = manyTools(api, tools, waitForAll, runs);
  verify(await run());
}

// The core's own start is left out. Whatever it keeps for the large agent is counted.
await runAtOnce(1, 1);
const before = wasmBytes();
await runAtOnce(runCount, WORKLOADS["many-tools"].size);
console.log(wasmBytes() - before);
