// Two stand-ins for a provider of any protocol: a real server, and a `fetch` that opens no socket.
//
// Both take `replies`: a list to play in order, or one reply for every request. A reply is a `Response`, or a
// function from the recorded request to one. Both keep `requests`, as { url, method, headers, body, signal }.

import { serve } from "./server.mjs";

/** Listens on loopback until the test `t` ends, and lets pages of any origin in. */
export async function startProvider(t, replies) {
  const { requests, answer } = play(replies);
  const origin = await serve(t, async (request) => {
    const isPreflight = request.method === "OPTIONS";
    const response = isPreflight
      ? new Response(null, { status: 204 })
      : await answer(request, request.signal);
    response.headers.set("access-control-allow-origin", "*");
    response.headers.set("access-control-expose-headers", "*");
    response.headers.set("access-control-allow-headers", "authorization, *");
    return response;
  });
  return { baseURL: `${origin}/v1`, requests };
}

/** Unlike a real `fetch`, this one takes no notice of an abort. */
export function stubProvider(replies) {
  const { requests, answer } = play(replies);
  return { fetch: (url, init) => answer(new Request(url, init), init?.signal), requests };
}

function play(replies) {
  const requests = [];

  async function answer(request, signal) {
    const text = await request.text();
    const recorded = {
      url: request.url,
      method: request.method,
      headers: Object.fromEntries(request.headers),
      body: text ? JSON.parse(text) : undefined,
      signal,
    };
    requests.push(recorded);
    const reply = Array.isArray(replies) ? replies[requests.length - 1] : replies;
    if (!reply) return new Response(`The mock has no reply for request ${requests.length}.`, { status: 400 });
    return typeof reply === "function" ? reply(recorded) : reply;
  }

  return { requests, answer };
}
