/**
 * Makes an adapter of a Mastra agent. One step of ours is a whole run of Mastra's, with its own instructions
 * and tools. It gets the conversation's text, and is not offered our tools.
 */
export function fromMastra(mastraAgent) {
  return {
    async *chatStream({ messages }, { signal }) {
      const stream = await mastraAgent.stream(messages.flatMap(toMastraMessage), { abortSignal: signal });
      for await (const { type, payload } of stream.fullStream) {
        if (type === "text-delta") yield { type: "text_delta", content: payload.text };
        if (type === "error") throw toFailure(payload.error);
      }
      const { inputTokens, outputTokens } = await stream.totalUsage;
      yield { type: "finish", usage: { input: inputTokens, output: outputTokens } };
    },
  };
}

function toMastraMessage({ role, content }) {
  const text = typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n");
  return role === "tool" || !text.trim() ? [] : [{ role, content: text }];
}

/** Mastra has retried the request by now. A retry of ours would run its tools again. */
function toFailure({ message, statusCode }) {
  // A provider that refuses a key may quote it.
  const shown = statusCode === 401 || statusCode === 403 ? "the provider refused the key" : message;
  return Object.assign(new Error(shown), { status: statusCode, retryable: false });
}
