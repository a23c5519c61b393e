// Starts a socket with the request's headers, in whichever way the runtime has.

import { AgentError } from "../../errors.js";
import type { TransportRequest } from "../../types/transport.js";
import { discard, withoutContentType } from "../responses.js";
import type { Rejection } from "./connection.js";
import { errorHeaders } from "./failure.js";

export type SocketClass = new (url: string, options?: object) => WebSocket;

/** The statuses that say something about the caller or the address, and not about an empty body. */
const REFUSALS = [401, 402, 403, 429];

/** Gives a socket, which may still be connecting, or else the response with which the server refused one. */
export async function startSocket(
  request: TransportRequest,
  given: SocketClass | undefined,
): Promise<{ socket: WebSocket } | { refusal: Response }> {
  if (!given && "WebSocketPair" in globalThis) return upgrade(request);
  if (!given && request.hasOwnFetch) {
    throw misconfigured(
      "a socket cannot go through the model's fetch here. Remove fetch, or pass webSocket({ WebSocket }) to go around it",
    );
  }
  const Socket = given ?? (globalThis.WebSocket as SocketClass | undefined);
  if (!Socket) {
    throw misconfigured(
      'this runtime has no WebSocket. Pass webSocket({ WebSocket }), with the class from "ws"',
    );
  }
  return { socket: construct(Socket, socketUrl(request.url), withoutContentType(request.headers)) };
}

/** In workerd, only `fetch` can give a socket headers. */
async function upgrade({ url, headers, http, signal }: TransportRequest) {
  // The request's own signal would also end the socket, which later requests use.
  const handshake = new AbortController();
  const abort = () => handshake.abort(signal.reason);
  signal.addEventListener("abort", abort);
  try {
    const init = {
      headers: { ...withoutContentType(headers), upgrade: "websocket" },
      signal: handshake.signal,
    };
    const response = await http(url, init);
    const { webSocket } = response as { webSocket?: WebSocket & { accept(): void } };
    if (webSocket) {
      webSocket.accept();
      return { socket: webSocket };
    }
    if (!response.ok) return { refusal: response };
    discard(response);
    throw new AgentError(
      "bad_request",
      `the server answered HTTP ${response.status}, and opened no WebSocket`,
    );
  } finally {
    signal.removeEventListener("abort", abort);
  }
}

/** Node, Deno, Bun and `ws` take `{ headers }`. A browser takes that for a protocol's name, and throws. */
function construct(Socket: SocketClass, url: string, headers: Record<string, string>): WebSocket {
  const names = Object.keys(headers);
  if (names.length === 0) return new Socket(url);
  let areRead = false;
  const options = {
    get headers() {
      areRead = true;
      return headers;
    },
  };
  try {
    const socket = new Socket(url, options);
    if (areRead) return socket;
    socket.addEventListener("error", () => {});
    socket.close();
  } catch (error) {
    if (areRead || (error as Error)?.name !== "SyntaxError") throw error;
  }
  throw misconfigured(
    `this WebSocket cannot send headers, and the model needs these: ${names.join(", ")}. ` +
      "In a page, leave out apiKey and headers, and set baseURL to a server of yours that adds them",
  );
}

function socketUrl(url: string): string {
  const address = new URL(url, globalThis.document?.baseURI ?? globalThis.location?.href);
  return address.href.replace(/^http/, "ws");
}

/**
 * A `WebSocket` does not tell why it was refused. A POST that asks for nothing meets the same check of the key, and
 * its response does tell. Failing that, the handshake's own status counts. Gives `undefined` if neither explains anything.
 */
export async function findRefusal({ url, headers, http, signal }: TransportRequest, rejection?: Rejection) {
  const response = await http(url, { method: "POST", headers, body: "{}", signal });
  // In a page, a redirect has the status 0.
  const isRedirect = response.status < 400 && !response.ok;
  if (isRedirect || REFUSALS.includes(response.status)) return response;
  discard(response);
  if (!rejection || !REFUSALS.includes(rejection.statusCode)) return undefined;
  const head = { status: rejection.statusCode, headers: errorHeaders(rejection.headers) };
  return new Response("the server refused to open a WebSocket", head);
}

function misconfigured(message: string): AgentError {
  return new AgentError("invalid_config", `webSocket: ${message}`);
}
