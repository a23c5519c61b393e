// `node node-guest.mjs BUNDLE WORKLOAD` prints a sample: the CPU time of the process, with all its threads.

import { pathToFileURL } from "node:url";
import { sample } from "../sample/index.mjs";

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

const ms = await sample(workload, {
  load: () => import(pathToFileURL(bundle)),
  clock: cpuTime,
  nextTurn: () => new Promise((wake) => setImmediate(wake)),
});
process.stdout.write(`${ms}\n`, () => process.exit());
