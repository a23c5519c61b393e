// The benchmark's own checks. Nothing is timed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import * as bare from "../../bench/contenders/bare.mjs";
import * as bareBytes from "../../bench/contenders/bare-bytes.mjs";
import * as bareCopy from "../../bench/contenders/bare-copy.mjs";
import { readOptions } from "../../bench/options.mjs";
import { againstTable } from "../../bench/report/against.mjs";
import { growthTable, growthTargets } from "../../bench/report/scaling.mjs";
import { targetTable } from "../../bench/report/targets.mjs";
import { preparePass } from "../../bench/sample/pass.mjs";
import { WORKLOADS } from "../../bench/sample/workloads.mjs";
import { queuedRuns } from "../../bench/scenarios/queue.mjs";

const WORKLOAD = { ...WORKLOADS.loop, steps: 3, history: 10 };

function pass(contender, fields) {
  return preparePass(contender, { ...WORKLOAD, ...fields }, () => Promise.resolve())();
}

/** The bare loop, with some of its settings or of its run's input replaced. */
function cheat({ settings, input }) {
  return {
    create(given) {
      const run = bare.create({ ...given, ...settings?.(given) });
      return (request) => run({ ...request, ...input?.(request) });
    },
  };
}

test("the bare loops pass", async () => {
  await pass(bare);
  await pass(bareBytes);
  await pass(bareCopy);
});

test("a contender that loses text fails", async () => {
  await assert.rejects(pass(cheat({ input: () => ({ onText() {} }) })), /the text differs/);
});

test("a contender that drops the history fails", async () => {
  const input = ({ messages }) => ({ messages: messages.slice(-1) });
  await assert.rejects(pass(cheat({ input })), /too short to hold the history/);
});

test("a contender that does not run the tool fails", async () => {
  const settings = () => ({ execute: () => "x".repeat(3000) });
  await assert.rejects(pass(cheat({ settings })), /the tool ran 0 times/);
});

test("a contender that changes the arguments fails", async () => {
  const settings = ({ execute }) => ({ execute: (args) => execute({ ...args, text: "" }) });
  await assert.rejects(pass(cheat({ settings })), /other arguments/);
});

test("a contender that gives no partial arguments fails where they are read", async () => {
  await assert.rejects(pass(bare, { partials: true }), /grew 0 times/);
});

test("a contender whose partial arguments are not the real ones fails", async () => {
  function input({ onPartial }) {
    for (let length = 1; length <= 100; length++) onPartial({ text: "x".repeat(length), rows: [] });
  }
  await assert.rejects(pass(cheat({ input }), { partials: true }), /the last partial differs/);
});

test("a target is judged against the best peer, and only if every peer was measured", () => {
  const figures = { agentfold: { ms: 10 }, pi: { ms: 30 }, xsai: { ms: 20 } };
  const withoutOne = targetTable([{ workload: "stream", figures }]);
  assert.match(withoutOne, /Must .* pi .* met/);
  assert.doesNotMatch(withoutOne, /Goal/);

  const withAll = targetTable([{ workload: "stream", figures: { ...figures, "ai-sdk": { ms: 90 } } }]);
  assert.match(withAll, /Goal .* xsai, the best peer .* \*\*missed\*\* by 100%/);
});

/** As much of an agent as the queue uses. It sends its requests at once, and gives `textOf` each answer. */
function agentWithoutQueue(textOf) {
  return class {
    constructor({ model }) {
      this.url = `${model.baseURL}/chat/completions`;
    }

    run(content) {
      const body = JSON.stringify({ messages: [{ role: "user", content }] });
      const result = fetch(this.url, { body })
        .then((response) => response.text())
        .then((events) => ({ text: textOf(events.match(/"content":"(.*?)"/)[1]) }));
      return { result };
    }
  };
}

async function queuePass(count, textOf = (answer) => answer) {
  const { prepare, run, verify } = queuedRuns({ Agent: agentWithoutQueue(textOf) }, count, setImmediate);
  prepare();
  verify(await run());
}

test("the queue fails if more requests are in flight than the model has slots", async () => {
  await queuePass(8);
  await assert.rejects(queuePass(9), /9 requests at once, not 8/);
});

test("the queue fails if a run gets another's answer", async () => {
  const misdirect = (answer) => answer.replace("Question 1", "Question 2");
  await assert.rejects(queuePass(8, misdirect), /another answer/);
});

function rowsOf(timings) {
  return Object.entries(timings).map(([workload, ms]) => ({ workload, figures: { agentfold: { ms } } }));
}

test("each pair of the scaling table is held to its own limit", () => {
  const targets = growthTargets([
    ...rowsOf({ "runs-1x": 10, "runs-10x": 110 }),
    ...rowsOf({ "queue-1x": 10, "queue-10x": 110 }),
    ...rowsOf({ "parallel-1x": 10, "parallel-4x": 60 }),
    ...rowsOf({ "turn-1x": 10, "turn-10x": 30 }),
  ]);
  assert.match(targets, /Runs +\| 10 .* by 10%/);
  assert.match(targets, /queue .* 12 .* met/);
  assert.match(targets, /parallel.* 4\.8 .* by 25%/);
  assert.match(targets, /Folded .* 1\.5 .* by 100%/);
});

test("one size of a pair has a figure and no verdict", () => {
  const rows = rowsOf({ "turn-1x": 20 });
  assert.match(growthTable(rows), /`turn-10x` \| 2 +\| +\| +\|/);
  assert.equal(growthTargets(rows), undefined);
});

test("a build may be a tenth slower than the other, and no more", () => {
  const compared = (ms) => againstTable([{ ...rowsOf({ concurrent: ms })[0], otherBuild: { ms: 100 } }]);
  assert.match(compared(50), /0\.5 .* met/);
  assert.match(compared(109), /1\.09 .* met/);
  assert.match(compared(121), /1\.21 .* \*\*missed\*\* by 10%/);
  assert.equal(againstTable(rowsOf({ concurrent: 100 })), undefined);
});

test("wrong options are refused", () => {
  assert.throws(() => readOptions(["--parts", "deno"]), /no "deno".*workerd/);
  assert.throws(() => readOptions(["--runs", "0"]), /--runs takes a number/);
  assert.throws(() => readOptions(["--against", "missing.tgz"]), /there is no "missing.tgz"/);
  assert.throws(() => readOptions(["--write", "--contenders", "pi"]), /takes no --contenders/);
});
