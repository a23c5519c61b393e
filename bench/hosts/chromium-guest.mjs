// Runs in the page. A sample is wall time, from a bundle that has already been downloaded.

import { sample } from "../sample/index.mjs";

globalThis.takeSample = ({ source, workload }) => {
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  return sample(workload, { load: () => import(url), clock: () => performance.now() });
};
