// Takes interleaved samples, and reduces them to figures.

import { OTHER_BUILD } from "./against.mjs";
import { bundleContender, bundleOtherBuild } from "./bundle.mjs";
import { CONTENDERS } from "./contenders/index.mjs";
import { median } from "./median.mjs";
import { WORKLOADS } from "./sample/workloads.mjs";

/** What a cold start costs with no library. */
const BASELINE = { contender: "empty", workload: "import" };

/**
 * Times each contender on each workload in `host`, as far as `options` allow. Gives a row for each workload:
 * `{ workload, figures }`, with a `{ ms, spread }` for each contender's name. With `--against`, a row has the
 * other build's as `otherBuild`: apart from `figures`, so that it reaches no table of the manual.
 *
 * A cold start is a difference of two timings, and so noisier. A host that starts quickly takes several
 * samples of it in each run: `host.coldRepeats`.
 */
export async function measure(host, plan, options) {
  const contenders = plan.contenders.filter((name) => options.contenders.includes(name));
  const groups = plan.workloads
    .filter((workload) => options.workloads.includes(workload))
    .map((workload) => ({ workload, cells: cellsOf(workload, contenders, options) }))
    .filter(({ cells }) => cells.length > 0);

  const runs = options.runs ?? plan.runs;
  for (let round = 0; round < runs; round++) {
    for (const { workload, cells } of groups) {
      const repeats = WORKLOADS[workload].cold ? host.coldRepeats : 1;
      for (let repeat = 0; repeat < repeats; repeat++) {
        for (const cell of rotated(cells, round * repeats + repeat)) await takeSample(host, cell);
      }
    }
  }
  return { runs, rows: groups.map(rowOf) };
}

function rowOf({ workload, cells }) {
  const { [OTHER_BUILD]: otherBuild, ...figures } = figuresOf(cells);
  return { workload, figures, otherBuild };
}

function cellsOf(workload, contenders, { against }) {
  const { cold, partials } = WORKLOADS[workload];
  const cells = contenders
    .filter((contender) => !partials || CONTENDERS[contender].partials)
    .flatMap((contender) => (against && contender === "agentfold" ? [contender, OTHER_BUILD] : [contender]))
    .map((contender) => ({ contender, workload, samples: [] }));
  return cold && cells.length > 0 ? [...cells, { ...BASELINE, samples: [] }] : cells;
}

/** Each round starts with another contender, so that none always follows the same one. */
function rotated(items, turns) {
  return items.map((_, index) => items[(index + turns) % items.length]);
}

async function takeSample(host, { contender, workload, samples }) {
  const label = `${host.name} ${workload} ${contender}`;
  const bundle = await bundleFor(contender, WORKLOADS[workload], host.target);
  const ms = await host.sample(bundle, workload).catch((cause) => {
    throw new Error(`The sample "${label}" failed.`, { cause });
  });
  console.error(`${label}: ${ms.toFixed(1)} ms`);
  samples.push(ms);
}

function bundleFor(contender, { scenario, protocol }, target) {
  const ours = scenario ? "agentfold-api" : "agentfold";
  if (contender === OTHER_BUILD) return bundleOtherBuild(ours, target);
  return bundleContender(contender === "agentfold" ? ours : contender, protocol, target);
}

function figuresOf(cells) {
  const baseline = cells.find(({ contender }) => contender === BASELINE.contender);
  const overhead = baseline ? median(baseline.samples) : 0;
  const figures = {};
  for (const { contender, samples } of cells.filter((cell) => cell !== baseline)) {
    const spread = (Math.max(...samples) - Math.min(...samples)) / median(samples);
    figures[contender] = { ms: median(samples) - overhead, spread };
  }
  return figures;
}
