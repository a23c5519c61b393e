// Scripted agents, for tests of what a run does.

import { Agent } from "agentfold";
import { testModel } from "agentfold/testing";

/** An agent that plays `replies`, of which a string is a text. Its model is cleared for `pii` and `untrusted`. */
export function scripted(replies, options) {
  const script = replies.map((reply) => (typeof reply === "string" ? { text: reply } : reply));
  const model = { ...testModel(script), id: "scripted", allowScopes: ["pii", "untrusted"] };
  return { agent: new Agent({ model, retry: { initialMs: 0 }, ...options }), requests: model.requests };
}

/** A model that streams each of `pieces`. A string is text, and a promise holds back the rest. */
export function streaming(...pieces) {
  return {
    id: "streaming",
    async *chatStream() {
      for (const piece of pieces) {
        if (piece instanceof Promise) await piece;
        else yield typeof piece === "string" ? { type: "text_delta", content: piece } : piece;
      }
    },
  };
}

/** A reply that calls one tool. */
export function callOf(name, args = {}) {
  return { toolCalls: [{ name, args }] };
}

/** A reply that reports `input` tokens. */
export function using(input, reply = { text: "Hi" }) {
  return { ...reply, usage: { input } };
}

export function asTool(agent, options) {
  return agent.asTool({ name: "helper", description: "Helps", ...options });
}

export function contentsOf({ messages }) {
  return messages.map(({ content }) => content);
}

/** A copy of the context that has been through its stored form. */
export function reopened(context) {
  return context.constructor.fromJSON(JSON.stringify(context));
}
