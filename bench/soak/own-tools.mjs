// Tools that are one agent's alone, as when a server makes them for each request. Their definitions fill any cache
// of the core's, and a request shows whether it was sent with those of another agent.

import { largeDefinition } from "../sample/definitions.mjs";

const COUNT = 2;

/** About 7 KB in all. The agent must have `owner` as its system prompt. */
export function definitionsOf(owner) {
  return Array.from({ length: COUNT }, (_, index) => largeDefinition(`${owner}_${index}`));
}

/** The definitions that a request's tools end with, and those that they should end with. */
export function ownDefinitionsIn({ messages, tools }) {
  return {
    sent: tools.slice(-COUNT).map((tool) => tool.function),
    expected: definitionsOf(messages[0].content),
  };
}
