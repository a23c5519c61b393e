// Runs the chosen parts. Tables go to stdout, and progress to stderr.

import { unpackOtherBuild } from "./against.mjs";
import { readOptions } from "./options.mjs";
import { memoryPart } from "./parts/memory.mjs";
import { nodePart } from "./parts/node.mjs";
import { protocolsPart } from "./parts/protocols.mjs";
import { chromiumPart, workerdPart } from "./parts/runtimes.mjs";
import { scalingPart } from "./parts/scaling.mjs";
import { scriptsPart } from "./parts/scripts.mjs";
import { sizesPart } from "./parts/sizes.mjs";
import { writeDocument } from "./report/document.mjs";
import { describeSetup } from "./report/setup.mjs";

/**
 * Each gives `{ markdown, targets?, chart? }`, or nothing if the options leave it nothing to measure. The targets
 * are the project's own business: they are printed, and stay out of the manual.
 */
const PARTS = {
  node: nodePart,
  sizes: sizesPart,
  scaling: scalingPart,
  memory: memoryPart,
  scripts: scriptsPart,
  chromium: chromiumPart,
  workerd: workerdPart,
  protocols: protocolsPart,
};

const options = readOptions(process.argv.slice(2));
if (options.against) await unpackOtherBuild(options.against);
const sections = [describeSetup(options)];
console.log(`${sections[0]}\n`);

let chart;
for (const name of options.parts) {
  const start = performance.now();
  const result = await PARTS[name](options);
  if (!result) continue;
  console.error(`The part "${name}" took ${Math.round((performance.now() - start) / 1000)} s.`);
  console.log(`${result.markdown}\n`);
  if (result.targets) console.log(`${result.targets}\n`);
  sections.push(result.markdown);
  chart ??= result.chart;
}

if (sections.length === 1) {
  console.error("These options leave nothing to measure.");
  process.exitCode = 1;
}
if (options.write) await writeDocument(sections.join("\n\n"), chart);
