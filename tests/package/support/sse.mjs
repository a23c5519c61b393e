// Builds and reads server-sent events, and makes responses that deliver them in chosen pieces.

const encoder = new TextEncoder();

/** One event. Data that is not a string is sent as JSON. */
export function sseEvent(data, name) {
  const nameLine = name ? `event: ${name}\n` : "";
  return `${nameLine}data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`;
}

/** The data of each event in `text` that holds a JSON object. */
export function eventsIn(text) {
  const lines = text.split("\n").filter((line) => line.startsWith("data: {"));
  return lines.map((line) => JSON.parse(line.slice("data: ".length)));
}

/**
 * Sends each piece, a string or bytes, as a chunk of its own. A promise among them holds back the rest until
 * it resolves, and breaks the stream if it rejects.
 */
export function sseResponse(pieces) {
  const remaining = pieces[Symbol.iterator]();
  const body = new ReadableStream({
    async pull(controller) {
      let next = remaining.next();
      while (next.value instanceof Promise) {
        await next.value;
        next = remaining.next();
      }
      if (next.done) controller.close();
      else controller.enqueue(typeof next.value === "string" ? encoder.encode(next.value) : next.value);
    },
  });
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}
