import type { TransportRequest } from "../../types/transport.js";
import type { Connection } from "./connection.js";
import type { SocketRequest } from "./held-response.js";
import type { SocketClass } from "./open.js";

/** Beyond this many, the socket that has been idle for longest is closed. */
const MOST_IDLE = 16;

/** All that a socket's handshake settles. */
export interface Handshake {
  url: string;
  headers: string;
  Socket: SocketClass | undefined;
}

export function handshakeOf({ url, headers }: TransportRequest, Socket: SocketClass | undefined): Handshake {
  return { url, headers: JSON.stringify(headers), Socket };
}

/** The sockets of one run. It has several if its requests overlap, or go to several servers. */
export class Pool {
  /** In the order of their last use. */
  readonly #connections = new Map<Connection, Handshake>();

  /** Takes the socket whose history `request` extends, or else one that no other agent will come back to. */
  take(handshake: Handshake, request: SocketRequest): Connection | undefined {
    const fitting = this.#idle().filter((connection) => isSame(this.#connections.get(connection), handshake));
    const found =
      fitting.find(({ held }) => held?.isExtendedBy(request)) ??
      fitting.find(({ held }) => !held?.isAwaitedBeside(request));
    if (!found) {
      this.#makeRoom(handshake, request);
      return undefined;
    }
    found.take();
    this.add(found, handshake);
    return found;
  }

  add(connection: Connection, handshake: Handshake): void {
    this.#connections.delete(connection);
    this.#connections.set(connection, handshake);
  }

  async close(): Promise<void> {
    for (const connection of this.#connections.keys()) connection.close();
  }

  /** A new socket replaces those that were opened to the same address with an earlier key. */
  #makeRoom({ url }: Handshake, request: SocketRequest): void {
    for (const connection of this.#idle()) {
      const isReplaced =
        this.#connections.get(connection)?.url === url && !connection.held?.isAwaitedBeside(request);
      if (isReplaced) connection.close();
    }
    for (const connection of this.#idle().slice(0, -MOST_IDLE)) connection.close();
    for (const connection of this.#connections.keys()) {
      if (connection.isClosed) this.#connections.delete(connection);
    }
  }

  #idle(): Connection[] {
    return [...this.#connections.keys()].filter(({ isIdle }) => isIdle);
  }
}

function isSame(one: Handshake | undefined, other: Handshake): boolean {
  return one?.url === other.url && one.headers === other.headers && one.Socket === other.Socket;
}
