// Sends one of the core's requests, or hands it to the model's transport.

import type { RunResources, Send } from "../types/transport.js";
import type { Table } from "./table.js";

/** Where a function is in the run's table. */
type Place = [key: number, index: number];

interface HttpRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  /** The caller's own `fetch`. */
  fetch?: Place;
  transport?: Place;
  resumeId?: string;
}

export async function sendRequest(
  { url, method, headers, fetch, transport, resumeId }: HttpRequest,
  body: Uint8Array<ArrayBuffer>,
  table: Table,
  signal: AbortSignal,
  resources: RunResources,
): Promise<Response> {
  // Called without a receiver, as a native `fetch` demands.
  const call = (fetch ? functionAt(fetch, table) : globalThis.fetch) as typeof globalThis.fetch;
  // Followed, a redirect would carry the key and the data to an address that nobody configured.
  const http = async (to: string, init: RequestInit) =>
    toNative(await call(to, { ...init, redirect: "manual" }));
  if (!transport) return http(url, { method, headers, body: body.length > 0 ? body : undefined, signal });
  const sendOver = functionAt(transport, table) as Send;
  return sendOver({ url, headers, body, signal, resumeId, resources, http, hasOwnFetch: Boolean(fetch) });
}

function functionAt([key, index]: Place, table: Table): unknown {
  return table.get(index, key);
}

/** The core reads a response's headers directly, and that must not run the caller's code. */
function toNative(answer: Response): Response {
  if (answer instanceof Response) return answer;
  const { body, status, headers } = Object(answer);
  if (typeof status !== "number") throw new TypeError("fetch must resolve with a Response");
  return new Response(body, { status, headers: [...(headers ?? [])] });
}
