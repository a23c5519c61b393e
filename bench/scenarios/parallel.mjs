// A workflow of many agents side by side.

import { check, checkCount } from "../sample/check.mjs";
import { answerTo, modelSettings, serve } from "./model.mjs";

export function parallelAgents({ Agent, parallel }, count, nextTurn) {
  const traffic = serve(([system]) => answerTo(system.content), nextTurn);
  const model = modelSettings();
  const names = Array.from({ length: count }, (_, index) => `agent${index}`);
  const steps = names.map((name) => [name, new Agent({ model, system: name })]);
  const workflow = parallel(Object.fromEntries(steps));

  return {
    prepare: traffic.reset,
    run: () => workflow.run("Go.").result,
    verify({ output, context }) {
      checkCount("requests", traffic.requests, count);
      const isAnswered = (name) => output[name] === answerTo(name);
      check(names.every(isAnswered), "an agent gave another answer");
      context[Symbol.dispose]();
    },
  };
}
