// `node node-guest.mjs BUNDLE WORKLOAD` prints a sample: the CPU time of the process, with all its threads.

import { pathToFileURL } from "node:url";
import { sample } from "../sample/index.mjs";
import { WORKLOADS } from "../sample/workloads.mjs";

const [bundle, workload] = process.argv.slice(2);

// Otherwise Node would print the line that threw, which in a minified bundle is all of it.
process.on("uncaughtException", (error) => {
  console.error(error?.stack ?? error);
  process.exit(1);
});

function cpuTime() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

const host = {
  load: () => import(pathToFileURL(bundle)),
  clock: cpuTime,
  nextTurn: () => new Promise((wake) => setImmediate(wake)),
};

/** Imported on demand, so that a cold start finds no more of Node loaded than it needs. */
async function scenarioSample() {
  const { sampleScenario } = await import("../scenarios/sample.mjs");
  return sampleScenario(WORKLOADS[workload], host);
}

const ms = await (WORKLOADS[workload].scenario ? scenarioSample() : sample(workload, host));
process.stdout.write(`${ms}\n`, () => process.exit());
