// Replaces `fetch` with one that answers from memory. Import it before a contender, which may keep a reference.

export const BASE_URL = "https://mock.invalid/v1";

const encoder = new TextEncoder();
let provider;

/** `respond` is a mock model. `wait` gives a promise that stands for the network. */
export function answerWith(respond, wait) {
  provider = { respond, wait };
}

globalThis.fetch = async (input, init) => {
  const url = String(input.url ?? input);
  if (!url.startsWith(`${BASE_URL}/`)) throw new Error(`The benchmark does not serve ${url}.`);
  const events = provider.respond(await bytesOf(init?.body ?? input.body));
  await provider.wait();
  return new Response(streamOf(events), { headers: { "content-type": "text/event-stream" } });
};

/** Encodes or copies the body, as a real `fetch` must. */
async function bytesOf(body) {
  if (typeof body === "string") return encoder.encode(body);
  if (body instanceof Uint8Array) return new Uint8Array(body);
  return new Uint8Array(await new Response(body).arrayBuffer());
}

function streamOf(chunks) {
  let next = 0;
  return new ReadableStream({
    pull(controller) {
      if (next < chunks.length) controller.enqueue(chunks[next++]);
      else controller.close();
    },
  });
}
