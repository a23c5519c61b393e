import { type Check, checkFields, mustBe, optional, refusingAs } from "../checks.js";
import type { Transport } from "../types/transport.js";
import { sendOverSocket } from "./socket/exchange.js";
import type { SocketClass } from "./socket/open.js";

/** The options of `webSocket`. */
export interface WebSocketOptions {
  /**
   * The class that opens a socket, such as `WebSocket` from the `ws` package. Node 20 needs it. It is called as
   * `new WebSocket(url, { headers })`. Default: the runtime's own `WebSocket`, or `fetch` in a Cloudflare Worker.
   */
  WebSocket?: (new (url: string, options: never) => { send(data: string): void; close(): void }) | undefined;
}

const socketClass: Check<SocketClass> = (value, path) =>
  typeof value === "function" ? (value as SocketClass) : mustBe(path, "a class");

/**
 * Sends a run's steps over one WebSocket, for a model with the protocol `openai-responses`. A step sends only its
 * new items if the provider holds all the earlier ones. The socket is closed when the run ends.
 */
export function webSocket(options: WebSocketOptions = {}): Transport {
  const { WebSocket } = refusingAs("invalid_config", () =>
    checkFields(options, "webSocket: options", { WebSocket: optional(socketClass) }),
  );
  return { canResume: false, send: (request) => sendOverSocket(request, WebSocket) };
}
