// Runs that start at once, and wait for a model's few slots.

import { check, checkCount } from "../sample/check.mjs";
import { answerLast, answerTo, modelSettings, serve } from "./model.mjs";

const CONCURRENCY = 8;

export function queuedRuns({ Agent }, count, nextTurn) {
  let inFlight = 0;
  let mostInFlight = 0;
  const traffic = serve(answerLast, async () => {
    inFlight++;
    mostInFlight = Math.max(mostInFlight, inFlight);
    await nextTurn();
    inFlight--;
  });
  const agent = new Agent({ model: modelSettings({ limits: { concurrency: CONCURRENCY } }) });
  const questions = Array.from({ length: count }, (_, index) => `Question ${index}`);

  async function ask(question) {
    const { text } = await agent.run(question).result;
    return text;
  }

  return {
    prepare() {
      traffic.reset();
      mostInFlight = 0;
    },
    run: () => Promise.all(questions.map(ask)),
    verify(answers) {
      checkCount("requests", traffic.requests, count);
      checkCount("requests at once", mostInFlight, CONCURRENCY);
      const isAnswered = (question, index) => answers[index] === answerTo(question);
      check(questions.every(isAnswered), "a run got another answer");
    },
  };
}
