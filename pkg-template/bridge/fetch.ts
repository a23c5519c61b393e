// Sends one of the core's requests.

import type { Table } from "./table.js";

interface HttpRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  /** Where the caller's own `fetch` is in the run's table. */
  fetch?: [key: number, index: number];
}

export async function send(
  { url, method, headers, fetch }: HttpRequest,
  body: Uint8Array<ArrayBuffer>,
  table: Table,
  signal: AbortSignal,
): Promise<Response> {
  // Called without a receiver, as a native `fetch` demands.
  const call = (fetch ? table.get(fetch[1], fetch[0]) : globalThis.fetch) as typeof globalThis.fetch;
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

/** The core reads a response's headers directly, and that must not run the caller's code. */
function toNative(answer: Response): Response {
  if (answer instanceof Response) return answer;
  const { body, status, headers } = Object(answer);
  if (typeof status !== "number") throw new TypeError("fetch must resolve with a Response");
  return new Response(body, { status, headers: [...(headers ?? [])] });
}
