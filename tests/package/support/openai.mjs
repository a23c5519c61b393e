// What an OpenAI-style chat server sends, and a model that talks to one.

import { sseEvent, sseResponse } from "./sse.mjs";

export const DONE = sseEvent("[DONE]");

/** A model's configuration for a provider from provider.mjs. */
export function modelFor({ baseURL, fetch }, options) {
  return { protocol: "openai-compat", model: "mock", baseURL, fetch, ...options };
}

export function deltaEvent(delta) {
  return sseEvent({ choices: [{ index: 0, delta, finish_reason: null }] });
}

export function finishEvent(reason, usage = { prompt_tokens: 10, completion_tokens: 5 }) {
  return sseEvent({ choices: [{ index: 0, delta: {}, finish_reason: reason }], usage });
}

/** `args` is sent as JSON, unless it is a string: then it is the model's own text. */
export function callEvent({ id, name, args = {} }, index = 0) {
  const text = typeof args === "string" ? args : JSON.stringify(args);
  return deltaEvent({ tool_calls: [{ index, id, type: "function", function: { name, arguments: text } }] });
}

/** Streams an answer, with a delta for each piece. */
export function textReply(...pieces) {
  return sseResponse([...pieces.map((content) => deltaEvent({ content })), finishEvent("stop"), DONE]);
}

/** Streams a turn of `calls`, each { id, name, args }. */
export function callReply(...calls) {
  return sseResponse([...calls.map(callEvent), finishEvent("tool_calls"), DONE]);
}

export function errorReply(status, message, code) {
  return Response.json({ error: { message, code } }, { status });
}

/** Answers any number of runs: calls `name` with { text: the question }, then repeats the result. */
export function callThenRepeat(name) {
  return ({ body }) => {
    const { role, content } = body.messages.at(-1);
    return role === "tool" ? textReply(content) : callReply({ id: "call_1", name, args: { text: content } });
  };
}
