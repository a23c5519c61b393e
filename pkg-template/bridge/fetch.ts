// Sends one of the core's requests.

import type { Table } from "./encode.js";

interface HttpRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  /** The index of the caller's own `fetch`. */
  fetch?: number;
}

export async function send(
  { url, method, headers, fetch }: HttpRequest,
  body: Uint8Array<ArrayBuffer>,
  table: Table,
  signal: AbortSignal,
): Promise<Response> {
  // Called without a receiver, as a native `fetch` demands.
  const call = (table[fetch ?? -1] ?? globalThis.fetch) as typeof globalThis.fetch;
  const answer = await call(url, {
    method,
    headers,
    body: body.length > 0 ? body : undefined,
    signal,
    // Followed, a redirect would carry the key and the data to an address that nobody configured.
    redirect: "manual",
  });
  return toNative(answer);
}

/** The core reads a response's status and headers directly, and that must not run the caller's code. */
function toNative(answer: Response): Response {
  if (answer instanceof Response) return answer;
  const { body, status, headers } = Object(answer);
  if (typeof status !== "number") throw new TypeError("fetch must resolve with a Response");
  return new Response(body, { status, headers: [...(headers ?? [])] });
}
