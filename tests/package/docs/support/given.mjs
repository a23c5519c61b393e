// What the examples of several pages take for granted.

import { Agent } from "agentfold";
import { testModel } from "agentfold/testing";

export const apiKey = "sk-example-0123456789";

/** A model that gives these answers in order. */
export function answering(...texts) {
  return testModel(texts.map((text) => ({ text })));
}

export function agentAnswering(...texts) {
  return new Agent({ model: answering(...texts) });
}

/** A `console` whose `log` keeps the arguments of each call in `logged`. */
export function recordingConsole() {
  const logged = [];
  return { ...console, logged, log: (...values) => logged.push(values) };
}

export function contentsOf({ messages }) {
  return messages.map(({ content }) => content);
}
