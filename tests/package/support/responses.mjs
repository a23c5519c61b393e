// Synthetic and recorded replies in the Responses API, as lists of events.

import { readRecording } from "./outside-data.mjs";
import { eventsIn } from "./sse.mjs";

let lastNumber = 0;

/** A reply that streams each of `deltas`. */
export function says(...deltas) {
  const part = { type: "output_text", text: deltas.join(""), annotations: [] };
  const item = { id: "msg_1", type: "message", role: "assistant", status: "completed", content: [part] };
  const place = { item_id: item.id, output_index: 0, content_index: 0 };
  return replyWith(item, { content: [] }, [
    { type: "response.content_part.added", ...place, part: { ...part, text: "" } },
    ...deltas.map((delta) => ({ type: "response.output_text.delta", ...place, delta })),
  ]);
}

export function calls(name, args = {}) {
  const call = { call_id: `call_${lastNumber}`, name, arguments: JSON.stringify(args) };
  return replyWith(
    { id: "fc_1", type: "function_call", status: "completed", ...call },
    { arguments: "" },
    [],
  );
}

function replyWith(item, emptied, deltas) {
  const response = { id: `resp_${++lastNumber}`, object: "response", model: "mock", error: null, output: [] };
  const usage = { input_tokens: 10, output_tokens: 2, total_tokens: 12 };
  const events = [
    { type: "response.created", response: { ...response, status: "in_progress" } },
    { type: "response.output_item.added", output_index: 0, item: { ...item, ...emptied } },
    ...deltas,
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: { ...response, status: "completed", output: [item], usage } },
  ];
  return events.map((event, index) => ({ ...event, sequence_number: index }));
}

/** The reply with `steps` put in after its first delta. */
export function midway(reply, ...steps) {
  const at = reply.findIndex(({ type }) => type.endsWith(".delta")) + 1;
  return [...reply.slice(0, at), ...steps, ...reply.slice(at)];
}

/** The reply with `steps` put in before its first item. */
export function queued([created, ...rest], ...steps) {
  return [created, ...steps, ...rest];
}

/** A reply that begins, and then reports a failure. */
export function fails(code, message) {
  const [created] = says();
  const response = { ...created.response, status: "failed", error: { code, message } };
  return [created, { type: "response.failed", response, sequence_number: 1 }];
}

/** A reply that begins, and is then cancelled by somebody else. */
export function isCancelled() {
  const [created] = says();
  const response = { ...created.response, status: "cancelled" };
  return [created, { type: "response.cancelled", response, sequence_number: 1 }];
}

/** An error as a socket reports it. */
export function socketError(status, code, message = code, extra = {}) {
  return { type: "error", status, error: { type: "invalid_request_error", code, message }, ...extra };
}

/** A reply for any request: it calls `echo` with the question, and then repeats the result. */
export function echoes({ input }) {
  const { output, content } = input.at(-1);
  return output === undefined ? calls("echo", { text: content }) : says(output);
}

/** The `events` of a recorded stream, and what is `expected` of them. */
export function recordedReply(name) {
  const read = (file) => readRecording(`openai-responses/${name}`, file);
  return { events: eventsIn(read("response.sse")), expected: JSON.parse(read("expected.json")) };
}
