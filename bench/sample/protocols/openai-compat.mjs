// Replies in OpenAI's Chat Completions, as lists of server-sent events.

export function textReply(deltas) {
  return reply(
    "answer",
    [{ role: "assistant", content: "" }, ...deltas.map((content) => ({ content }))],
    "stop",
  );
}

export function callReply(id, fragments) {
  const call = { index: 0, id, type: "function", function: { name: "work", arguments: "" } };
  const deltas = fragments.map((text) => ({ tool_calls: [{ index: 0, function: { arguments: text } }] }));
  return reply(
    id.slice(-6),
    [{ role: "assistant", content: null, tool_calls: [call] }, ...deltas],
    "tool_calls",
  );
}

function reply(idSuffix, deltas, finishReason) {
  const head = {
    id: `chatcmpl-B9MHDbslfkBeAs8l4bebGdFOJ${idSuffix}`,
    object: "chat.completion.chunk",
    created: 1_750_000_000,
    model: "mock-model",
    system_fingerprint: "fp_44709d6fcb",
  };
  const chunk = (delta, finish_reason) => ({
    ...head,
    choices: [{ index: 0, delta, logprobs: null, finish_reason }],
    usage: null,
  });
  const usage = { prompt_tokens: 100, completion_tokens: deltas.length, total_tokens: 100 + deltas.length };
  const chunks = [
    ...deltas.map((delta) => chunk(delta, null)),
    chunk({}, finishReason),
    { ...head, choices: [], usage },
  ];
  return [...chunks.map((data) => `data: ${JSON.stringify(data)}\n\n`), "data: [DONE]\n\n"];
}
