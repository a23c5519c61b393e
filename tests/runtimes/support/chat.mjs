import assert from "node:assert/strict";

/** Posts a question as `useChat` does, and gives the text of the reply. */
export async function askEndpoint(url) {
  const question = { id: "message-1", role: "user", parts: [{ type: "text", text: "What should I wear?" }] };
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ id: "chat-1", messages: [question] }),
  });
  const body = await response.text();
  assert.equal(response.status, 200, body);
  assert.match(response.headers.get("content-type"), /^text\/event-stream/);

  const data = Array.from(body.matchAll(/^data: (.*)$/gm), (match) => match[1]);
  assert.equal(data.pop(), "[DONE]");
  return data
    .map((json) => JSON.parse(json))
    .filter(({ type }) => type === "text-delta")
    .map(({ delta }) => delta)
    .join("");
}
