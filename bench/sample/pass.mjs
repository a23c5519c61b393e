// One pass of a workload, which throws unless the contender did all of the work.

import { check } from "./check.mjs";
import { answerWith, BASE_URL } from "./fetch.mjs";
import { answerDeltas, conversation, TOOL_RESULT, toolArguments } from "./fixtures.mjs";
import { mockModel } from "./model.mjs";

const LEAST_PARTIALS = 100;

/** Makes the fixtures and the agent, and gives the pass. `nextTurn` is awaited before a reply with no latency. */
export function preparePass(contender, workload, nextTurn) {
  const { protocol, steps, runs, latencyMs } = workload;
  const latency = () => new Promise((wake) => setTimeout(wake, latencyMs));
  answerWith(mockModel(workload), latencyMs > 0 ? latency : nextTurn);

  const history = conversation(workload.history);
  const answer = answerDeltas(workload).join("");
  const expectedArguments = toolArguments(workload);
  let executions = 0;

  async function execute(args) {
    executions++;
    check(sameArguments(args, expectedArguments), "the tool got other arguments");
    return TOOL_RESULT;
  }

  const run = contender.create({ protocol, baseURL: BASE_URL, execute, maxSteps: steps + 2 });

  async function checkedRun() {
    const seen = { text: "", deltas: 0, partials: 0, partialSize: 0 };
    await run({
      messages: [...history, { role: "user", content: "Go." }],
      onText: (delta) => noteText(seen, delta),
      onPartial: workload.partials ? (value) => notePartial(seen, value) : undefined,
    });
    check(seen.text === answer, "the text differs");
    check(seen.deltas === workload.deltas, `the text came in ${seen.deltas} deltas`);
    check(!workload.partials || seen.partials >= LEAST_PARTIALS, `the arguments grew ${seen.partials} times`);
    check(!workload.partials || sameArguments(seen.partial, expectedArguments), "the last partial differs");
  }

  return async () => {
    executions = 0;
    await Promise.all(Array.from({ length: runs }, checkedRun));
    check(executions === steps * runs, `the tool ran ${executions} times`);
  };
}

function noteText(seen, delta) {
  if (!delta) return;
  seen.text += delta;
  seen.deltas++;
}

function notePartial(seen, value) {
  seen.partial = value;
  const size = (value?.text?.length ?? 0) + (value?.rows?.length ?? 0);
  if (size <= seen.partialSize) return;
  seen.partialSize = size;
  seen.partials++;
}

function sameArguments({ text, rows }, expected) {
  const sameRow = ({ id, name }, index) => id === rows[index].id && name === rows[index].name;
  return text === expected.text && rows.length === expected.rows.length && expected.rows.every(sameRow);
}
