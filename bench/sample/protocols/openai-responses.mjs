// A reply in OpenAI's Responses, as a list of server-sent events. The last four repeat the whole text.

export function textReply(deltas) {
  const text = deltas.join("");
  const response = {
    id: "resp_67c9fdcecf488190bdd9a0409de3a1ec",
    object: "response",
    created_at: 1_750_000_000,
    model: "mock-model",
  };
  const item = { id: "msg_67c9fdcf37fc8190ba82116e33fb28c5", type: "message", role: "assistant" };
  const place = { item_id: item.id, output_index: 0, content_index: 0 };
  const part = { type: "output_text", text, annotations: [] };
  const finished = { ...item, status: "completed", content: [part] };
  const usage = { input_tokens: 100, output_tokens: deltas.length, total_tokens: 100 + deltas.length };

  const events = [
    { type: "response.created", response: { ...response, status: "in_progress", output: [] } },
    {
      type: "response.output_item.added",
      output_index: 0,
      item: { ...item, status: "in_progress", content: [] },
    },
    { type: "response.content_part.added", ...place, part: { ...part, text: "" } },
    ...deltas.map((delta) => ({ type: "response.output_text.delta", ...place, delta, logprobs: [] })),
    { type: "response.output_text.done", ...place, text, logprobs: [] },
    { type: "response.content_part.done", ...place, part },
    { type: "response.output_item.done", output_index: 0, item: finished },
    { type: "response.completed", response: { ...response, status: "completed", output: [finished], usage } },
  ];
  return events.map(
    (data, index) => `event: ${data.type}\ndata: ${JSON.stringify({ ...data, sequence_number: index })}\n\n`,
  );
}
