// One request over a socket, from the choice of the socket to the response's last event.

import { isObject } from "../../bridge/encode.js";
import { AgentError } from "../../errors.js";
import type { TransportRequest } from "../../types/transport.js";
import { type Fields, fieldsOf, parseFields, readMembers, withMembers } from "../json-text.js";
import { resourceOf } from "../resources.js";
import { isLastEvent } from "../responses.js";
import { eventResponse } from "../sse.js";
import { Connection } from "./connection.js";
import { HeldResponse, SocketRequest } from "./held-response.js";
import { findRefusal, type SocketClass, startSocket } from "./open.js";
import { type Handshake, handshakeOf, Pool } from "./pool.js";

/** The errors that the whole history on a new socket mends. */
const STALE_SOCKET: unknown[] = ["previous_response_not_found", "websocket_connection_limit_reached"];
/** The headers of an error event that the core reads. */
const ERROR_HEADERS = ["retry-after", "retry-after-ms", "x-should-retry", "x-request-id"];

export function sendOverSocket(
  request: TransportRequest,
  Socket: SocketClass | undefined,
): Promise<Response> {
  return new Exchange(request, Socket).send();
}

class Exchange {
  readonly #request: TransportRequest;
  readonly #body: SocketRequest;
  readonly #handshake: Handshake;
  readonly #pool: Pool;
  /** The socket, for as long as this response may have events on it. */
  #connection: Connection | undefined;

  constructor(request: TransportRequest, Socket: SocketClass | undefined) {
    this.#request = request;
    this.#body = new SocketRequest(request.body);
    this.#handshake = handshakeOf(request, Socket);
    this.#pool = resourceOf(request, Pool);
    // Closing stops the response, and keeps its late events from the next step.
    request.signal.addEventListener("abort", () => this.#connection?.close());
  }

  async send(): Promise<Response> {
    const used = this.#pool.take(this.#handshake, this.#body);
    if (used) {
      // The server may have closed it, or forgotten its history, while it was idle.
      const first = await this.#ask(used).catch(() => undefined);
      if (first !== undefined && !isStale(parseFields(first))) return this.#respond(used, first);
      used.close();
      this.#request.signal.throwIfAborted();
    }
    const opened = await this.#open();
    return opened instanceof Connection ? this.#respond(opened, await this.#ask(opened)) : opened;
  }

  /** Gives a response if the server refuses. */
  async #open(): Promise<Connection | Response> {
    const { signal } = this.#request;
    const started = await startSocket(this.#request, this.#handshake.Socket);
    if ("refusal" in started) return started.refusal;
    const connection = new Connection(started.socket);
    this.#connection = connection;
    this.#pool.add(connection, this.#handshake);
    if (signal.aborted) connection.close();
    try {
      await connection.opened();
      return connection;
    } catch (error) {
      signal.throwIfAborted();
      const refusal = await findRefusal(this.#request);
      if (refusal) return refusal;
      const { message } = error as AgentError;
      throw new AgentError(
        "network",
        `${message} before it opened. Check that the server has a WebSocket mode`,
      );
    }
  }

  /** Gives the first message of the answer. */
  async #ask(connection: Connection): Promise<string> {
    this.#connection = connection;
    const { held } = connection;
    connection.send(this.#body.toMessage(held?.isExtendedBy(this.#body) ? held : undefined));
    return connection.next();
  }

  #respond(connection: Connection, first: string): Response {
    const event = parseFields(first);
    const status = statusOf(event);
    if (status === undefined || isStale(event)) return eventResponse(this.#events(connection, first));
    connection.close();
    return new Response(first, { status, headers: headersOf(event) });
  }

  async *#events(connection: Connection, first: string): AsyncGenerator<string> {
    const items: unknown[] = [];
    for (let message = first; ; message = await connection.next()) {
      const event = parseFields(message);
      if (event.type === "response.output_item.done") items.push(event.item);
      if (event.type === "error" || event.type === "response.failed") {
        // One may follow the other, so neither is sure to be the last event.
        connection.close();
        yield toFailure(message, event);
        return;
      }
      if (isLastEvent(event)) {
        this.#connection = undefined;
        connection.release(HeldResponse.of(this.#body, items, fieldsOf(event.response)));
        yield message;
        return;
      }
      yield message;
    }
  }
}

function isStale(event: Fields): boolean {
  return event.type === "error" && STALE_SOCKET.includes(fieldsOf(event.error ?? event).code);
}

/** The status that an error would have had over HTTP, if it says. */
function statusOf(event: Fields): number | undefined {
  const status = Number(event.status ?? event.status_code);
  return event.type === "error" && Number.isInteger(status) && status >= 400 && status < 600
    ? status
    : undefined;
}

function headersOf(event: Fields): [string, string][] {
  const given = Object.entries(fieldsOf(event.headers));
  const headers = given.map(([name, value]): [string, string] => [name.toLowerCase(), String(value)]);
  return headers.filter(([name, value]) => ERROR_HEADERS.includes(name) && /^[ -~]*$/.test(value));
}

/** Within a stream, the core looks for the status inside the error. */
function toFailure(message: string, event: Fields): string {
  if (isStale(event)) {
    throw new AgentError(
      "network",
      `the WebSocket can no longer be used (${fieldsOf(event.error ?? event).code})`,
    );
  }
  const status = statusOf(event);
  if (status === undefined) return message;
  const error = isObject(event.error) ? (readMembers(message).get("error") as string) : message;
  return `{"type":"error","error":${withMembers(error, { status_code: String(status) })}}`;
}
