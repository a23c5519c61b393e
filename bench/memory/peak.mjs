// `node peak.mjs BUNDLE` prints the most bytes in use during `concurrent`, garbage included.

import { pathToFileURL } from "node:url";
import { preparePass } from "../sample/pass.mjs";
import { WORKLOADS } from "../sample/workloads.mjs";
import { bytesInUse } from "./usage.mjs";

let peak = 0;

function notePeak() {
  peak = Math.max(peak, bytesInUse());
}

// A burst of runs holds up the timer, so each request takes a reading too.
const mockFetch = globalThis.fetch;
globalThis.fetch = (input, init) => {
  notePeak();
  return mockFetch(input, init);
};

const pass = preparePass(await import(pathToFileURL(process.argv[2])), WORKLOADS.concurrent);
const timer = setInterval(notePeak, 1);
await pass();
clearInterval(timer);
notePeak();
console.log(peak);
