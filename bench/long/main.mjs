// What a POST costs after 100 and after 10,000 folded turns, on each built-in store.
// `npm test -- node browser` installs what it needs. Name stores to measure only those.

import "../../tests/package/node_modules/agentfold/pkg/entries/node.js";
import { testEnvironment } from "../../scripts/toolchain/index.mjs";
import { fileStore } from "../../tests/package/node_modules/agentfold/pkg/stores/file.js";
import { memoryStore } from "../../tests/package/node_modules/agentfold/pkg/stores/index.js";
import { postgresStore } from "../../tests/package/node_modules/agentfold/pkg/stores/postgres.js";
import { openFixture } from "../../tests/package/support/chromium.mjs";
import { temporaryDirectory } from "../../tests/package/support/directory.mjs";
import { connect, startPostgres } from "../../tests/package/support/postgres.mjs";
import { startWorker } from "../../tests/package/support/workerd.mjs";
import { median } from "../median.mjs";
import { LENGTHS, prepare } from "./scenario.mjs";

const SAMPLES = 7;
/** Several folds fall within each sample. */
const POSTS = 40;

const elapsedMs = () => performance.now();
function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Each gives the function that sends, and a clock. `t` takes what is to be cleaned up, as a test does. */
const STORES = {
  memory: async () => [await prepare(memoryStore()), cpuMs],
  files: async (t) => [await prepare(fileStore(await temporaryDirectory(t))), cpuMs],
  postgres: async (t) => [await prepare(postgresStore(connect(t, await startPostgres(t)))), cpuMs],
  async "durable-object"(t) {
    const { origin } = await startWorker(t, new URL("worker.mjs", import.meta.url), {
      durableObjects: { Host: "Host" },
    });
    const send = async (...args) =>
      (await fetch(origin, { method: "POST", body: JSON.stringify(args) })).json();
    await send(0, 0);
    return [send, elapsedMs];
  },
  async indexeddb(t) {
    const page = await openFixture(t, new URL("page.mjs", import.meta.url));
    const send = (...args) => page.evaluate(async (given) => (await globalThis.prepared)(...given), args);
    await send(0, 0);
    return [send, elapsedMs];
  },
};

async function sample(send, clock, turns, count) {
  const start = clock();
  const bytes = await send(turns, count);
  return { ms: (clock() - start) / count, kb: bytes / count / 1000 };
}

async function measure(name, t) {
  const [send, clock] = await STORES[name](t);
  const firstUses = [];
  for (const turns of LENGTHS) firstUses.push(await sample(send, clock, turns, 1));
  const samples = LENGTHS.map(() => []);
  for (let round = 0; round < SAMPLES; round++) {
    for (const [index, turns] of LENGTHS.entries())
      samples[index].push(await sample(send, clock, turns, POSTS));
  }
  const both = (key) => samples.map((all) => median(all.map((one) => one[key])).toFixed(1)).join(" and ");
  const kind = clock === cpuMs ? "CPU" : "elapsed";
  console.log(
    `${name}: ${both("ms")} ms ${kind}, ${both("kb")} KB read. First use: ${firstUses.at(-1).ms.toFixed(0)} ms`,
  );
}

Object.assign(process.env, await testEnvironment(process.env));
console.log(`A POST after ${LENGTHS.join(" and after ")} turns`);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(STORES)) {
  const cleanUps = [];
  try {
    await measure(name, { after: (cleanUp) => cleanUps.unshift(cleanUp) });
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
