// A reply in Gemini's generateContent, as a list of server-sent events.

export function textReply(deltas) {
  return deltas.map((text, index) => {
    const count = index + 1;
    const finishReason = count === deltas.length ? "STOP" : undefined;
    const chunk = {
      candidates: [{ content: { parts: [{ text }], role: "model" }, finishReason, index: 0 }],
      usageMetadata: { promptTokenCount: 100, candidatesTokenCount: count, totalTokenCount: 100 + count },
      modelVersion: "mock-model",
      responseId: "mZ1UaPzVJ8a8qtsPq5TZ8Ak",
    };
    return `data: ${JSON.stringify(chunk)}\r\n\r\n`;
  });
}
