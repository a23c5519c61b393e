// One request over a socket, from the choice of the socket to the response's last event.

import type { Fields } from "../../bridge/encode.js";
import { AgentError } from "../../errors.js";
import type { TransportRequest } from "../../types/transport.js";
import { fieldsOf } from "../json-text.js";
import { resourceOf } from "../resources.js";
import { discard, isLastEvent, withCancellationAsFailure } from "../responses.js";
import { eventResponse, SIGN_OF_LIFE } from "../sse.js";
import { Connection, type Message } from "./connection.js";
import { isFailure, isStale, mayBeLostHistory, toErrorEvent, toRefusal } from "./failure.js";
import { HeldResponse, SocketRequest, StreamedOutput } from "./held-response.js";
import { findRefusal, type SocketClass, startSocket } from "./open.js";
import { type Handshake, handshakeOf, Pool } from "./pool.js";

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
  /** Whether that socket served an earlier request. */
  #isReused = false;
  #hasSentOnlyNewItems = false;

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
      this.#isReused = true;
      // The server may have closed it, or forgotten its history, while it was idle.
      const first = await this.#ask(used).catch(() => undefined);
      if (first && !this.#needsNewSocket(first.event)) return this.#respond(used, first);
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
    this.#use(connection);
    this.#isReused = false;
    this.#pool.add(connection, this.#handshake);
    if (signal.aborted) connection.close();
    try {
      await connection.opened();
      return connection;
    } catch (error) {
      signal.throwIfAborted();
      const refusal = await findRefusal(this.#request, connection.rejection);
      if (refusal) return refusal;
      const { message } = error as AgentError;
      throw new AgentError(
        "network",
        `${message} before it opened. Check that the server has a WebSocket mode`,
      );
    }
  }

  #use(connection: Connection): void {
    const { url, headers } = this.#request;
    this.#connection = connection;
    connection.keys = { url, headers: [...Object.entries(headers), ...this.#body.toolCredentials] };
  }

  /** Gives the first message of the answer. */
  async #ask(connection: Connection): Promise<Message> {
    this.#use(connection);
    const previous = connection.held?.isExtendedBy(this.#body) ? connection.held : undefined;
    this.#hasSentOnlyNewItems = previous !== undefined;
    connection.send(this.#body.toMessage(previous));
    return connection.next();
  }

  /** Whether the event is a refusal that the whole history on a new socket may not meet. */
  #needsNewSocket(event: Fields): boolean {
    return (this.#isReused && isStale(event)) || (this.#hasSentOnlyNewItems && mayBeLostHistory(event));
  }

  #respond(connection: Connection, first: Message): Response {
    const refusal = toRefusal(first);
    if (refusal) connection.close();
    return refusal ?? eventResponse(this.#events(connection, first));
  }

  async *#events(connection: Connection, first: Message): AsyncGenerator<string> {
    const output = new StreamedOutput();
    // The core keeps the first id that it reads, so it reads none while the response may yet be replaced.
    const withheld: string[] = [];
    let { text, event } = first;
    while (!isFailure(event) && !isLastEvent(event)) {
      output.note(event);
      if (output.hasBegun) yield* withheld.splice(0);
      const isWithheld = this.#isReused && !output.hasBegun && event.response !== undefined;
      if (isWithheld) withheld.push(text);
      yield isWithheld ? SIGN_OF_LIFE : text;
      ({ text, event } = await connection.next());
    }
    if (isFailure(event)) {
      // An error and a failed response may follow each other, so neither is sure to be the last event.
      connection.close();
      if (!output.hasBegun && this.#needsNewSocket(event)) return yield* this.#startOver();
      text = toErrorEvent({ text, event });
    } else {
      this.#connection = undefined;
      connection.release(HeldResponse.of(this.#body, output, fieldsOf(event.response)));
    }
    yield* withheld;
    yield withCancellationAsFailure(text, event);
  }

  async *#startOver(): AsyncGenerator<string> {
    const opened = await this.#open();
    if (opened instanceof Connection) return yield* this.#events(opened, await this.#ask(opened));
    // The core takes no status within a stream. Its retry meets the same refusal, and gives that its code.
    discard(opened);
    throw new AgentError("network", `a new WebSocket was refused with HTTP ${opened.status}`);
  }
}
