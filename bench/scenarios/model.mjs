// The scenarios' mock model. Its cost for a request depends on that request alone.

import { callEvent, DONE, deltaEvent, finishEvent } from "../../tests/package/support/openai.mjs";
import { API_KEY, MODEL } from "../contenders/settings.mjs";
import { answerWith, BASE_URL } from "../sample/fetch.mjs";

const BYTES_PER_TOKEN = 4;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export function modelSettings(fields) {
  return { protocol: "openai-compat", model: MODEL, baseURL: BASE_URL, apiKey: API_KEY, ...fields };
}

/**
 * Answers each request with `reply(messages)`: a text, or a list of calls `{ id, name, args }`. Gives the traffic
 * since the last `reset()`.
 */
export function serve(reply, wait) {
  const traffic = {
    requests: 0,
    mostMessages: 0,
    reset() {
      traffic.requests = 0;
      traffic.mostMessages = 0;
    },
  };
  answerWith((request) => {
    const { messages } = parseRequest(request);
    traffic.requests++;
    traffic.mostMessages = Math.max(traffic.mostMessages, messages.length);
    return chunksOf(reply(messages), request.length);
  }, wait);
  return traffic;
}

export function parseRequest(bytes) {
  return JSON.parse(decoder.decode(bytes));
}

/** Each question has an answer of its own, so that one which reaches the wrong run shows. */
export function answerTo(question) {
  return `The answer to: ${question}`;
}

export function answerLast(messages) {
  return answerTo(messages.at(-1).content);
}

/** The usage follows the request's size, since that is what starts a fold. */
export function chunksOf(reply, requestBytes) {
  const usage = { prompt_tokens: Math.ceil(requestBytes / BYTES_PER_TOKEN), completion_tokens: 10 };
  const events =
    typeof reply === "string"
      ? [deltaEvent({ content: reply }), finishEvent("stop", usage)]
      : [...reply.map(callEvent), finishEvent("tool_calls", usage)];
  return [...events, DONE].map((event) => encoder.encode(event));
}
