// The mock model. It keeps no state, so that many runs can share it, and encodes every reply beforehand.

import { answerDeltas, conversation, TOOL_RESULT, toolArguments } from "./fixtures.mjs";
import * as anthropic from "./protocols/anthropic.mjs";
import * as gemini from "./protocols/gemini.mjs";
import * as openaiCompat from "./protocols/openai-compat.mjs";
import * as openaiResponses from "./protocols/openai-responses.mjs";

const PROTOCOLS = { "openai-compat": openaiCompat, "openai-responses": openaiResponses, anthropic, gemini };

/** A call's id is `call_stepNx`, where N is its step. */
const CALL_ID = /^_step(\d+)x/;
const LONGEST_ID = 16;
const UNDERSCORE = "_".charCodeAt(0);
const LETTER_S = "s".charCodeAt(0);
/** The last tool result, with its id, is well within this many bytes of a request's end. */
const TAIL_BYTES = 16_000;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** Gives a function from the bytes of a request to the chunks of its reply. */
export function mockModel(workload) {
  const { callReply, textReply } = PROTOCOLS[workload.protocol];
  const fragments = JSON.stringify(toolArguments(workload)).match(/.{1,20}/gs);
  const calls = Array.from({ length: workload.steps }, (_, step) =>
    callReply(`call_step${step}x`, fragments),
  );
  const replies = [...calls, textReply(answerDeltas(workload))].map((events) =>
    chunksOf(events, workload.chunkBytes),
  );
  const texts = conversation(workload.history).map(({ content }) => content);
  const historyBytes = encoder.encode(JSON.stringify(texts)).length;
  const leastBytesPerStep = TOOL_RESULT.length + workload.argumentBytes * 0.9;

  return (request) => {
    const step = stepsTaken(request.subarray(-TAIL_BYTES));
    if (request.length < historyBytes + step * leastBytesPerStep) {
      throw new Error(`The request of step ${step} is too short to hold the history.`);
    }
    return replies[step];
  };
}

function chunksOf(events, size) {
  if (size === 0) return events.map((event) => encoder.encode(event));
  const bytes = encoder.encode(events.join(""));
  const count = Math.ceil(bytes.length / size);
  return Array.from({ length: count }, (_, index) => bytes.subarray(index * size, (index + 1) * size));
}

/** Reads the last call's id without parsing the request, which would be on the contender's time. */
function stepsTaken(bytes) {
  for (let at = bytes.lastIndexOf(UNDERSCORE); at > 0; at = bytes.lastIndexOf(UNDERSCORE, at - 1)) {
    if (bytes[at + 1] !== LETTER_S) continue;
    const match = CALL_ID.exec(decoder.decode(bytes.subarray(at, at + LONGEST_ID)));
    if (match) return Number(match[1]) + 1;
  }
  return 0;
}
