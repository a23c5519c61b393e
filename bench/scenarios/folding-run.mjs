// One long run, whose requests stay small because it folds as it goes.

import { check, checkCount } from "../sample/check.mjs";
import { modelSettings, serve } from "./model.mjs";

const RESULT = "A line of a tool's result. ".repeat(15);
const ANSWER = "Done.";
/** With results of this size, a fold comes about every ten steps. */
const FOLD_AT_TOKENS = 1800;
const STEPS_PER_FOLD = { least: 5, most: 20 };
/** Two for each step between folds, and for those that a fold keeps. */
const MOST_MESSAGES = 2 * STEPS_PER_FOLD.most + 10;

export function foldingRun({ Agent, tool }, steps, nextTurn) {
  const traffic = serve(callUntilLastStep, nextTurn);
  let executions = 0;

  function callUntilLastStep() {
    return traffic.requests < steps ? [{ id: `call_${traffic.requests}`, name: "work" }] : ANSWER;
  }

  function execute() {
    executions++;
    return RESULT;
  }

  const agent = new Agent({
    model: modelSettings(),
    tools: [tool({ name: "work", description: "Does work.", parameters: { type: "object" }, execute })],
    maxSteps: steps,
    fold: { atTokens: FOLD_AT_TOKENS, summarize: () => "Some work was done." },
  });

  return {
    prepare() {
      traffic.reset();
      executions = 0;
    },
    async run() {
      const run = agent.run("Go.");
      let folds = 0;
      for await (const { type } of run) if (type === "fold") folds++;
      return { folds, result: await run.result };
    },
    verify({ folds, result }) {
      check(result.text === ANSWER, "the text differs");
      checkCount("requests", traffic.requests, steps);
      checkCount("executions", executions, steps - 1);
      const interval = steps / folds;
      check(interval >= STEPS_PER_FOLD.least && interval <= STEPS_PER_FOLD.most, `there were ${folds} folds`);
      check(traffic.mostMessages <= MOST_MESSAGES, `a request held ${traffic.mostMessages} messages`);
      result.context[Symbol.dispose]();
    },
  };
}
