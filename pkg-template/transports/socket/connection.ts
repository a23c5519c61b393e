import type { Fields } from "../../bridge/encode.js";
import { mask, type RequestFacts } from "../../bridge/mask.js";
import { AgentError } from "../../errors.js";
import { parseFields } from "../json-text.js";
import { isErrorEvent } from "../responses.js";
import type { HeldResponse } from "./held-response.js";
import { LateEvents } from "./late-events.js";

const OPEN = 1;
const NORMAL_CLOSURE = 1000;

export interface Message {
  text: string;
  event: Fields;
}

/** The head of the HTTP response with which a server declined to open a socket. */
export interface Rejection {
  statusCode: number;
  headers: unknown;
}

/** With what `ws` adds to the standard. */
type Socket = WebSocket & {
  on?(name: "unexpected-response", listener: (request: unknown, response: Rejection) => void): void;
  terminate?(): void;
};

/** One socket. It carries one response at a time, since most events do not say which response they belong to. */
export class Connection {
  /** What the provider keeps for this socket, which is its last response if that completed. */
  held: HeldResponse | undefined;
  /** The keys of the latest request, which the server may quote when it closes the socket. */
  keys: RequestFacts = {};
  /** Known only if the socket's class tells. */
  rejection: Rejection | undefined;
  readonly #socket: Socket;
  readonly #lateEvents = new LateEvents();
  #isBusy = true;
  #messages: Message[] = [];
  #end: { how: string; detail: string } | undefined;
  #wake = () => {};

  constructor(socket: Socket) {
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => this.#wake());
    socket.addEventListener("message", ({ data }) => this.#receive(data));
    socket.addEventListener("error", (event) => this.close("failed", (event as ErrorEvent).message));
    socket.addEventListener("close", ({ code, reason }) => this.close(`closed with code ${code}`, reason));
    socket.on?.("unexpected-response", (_, response) => {
      this.rejection = response;
      this.close("failed", `HTTP ${response.statusCode}`);
    });
  }

  get isClosed(): boolean {
    return this.#end !== undefined;
  }

  get isIdle(): boolean {
    return !this.#isBusy && !this.isClosed;
  }

  async opened(): Promise<void> {
    while (this.isClosed || this.#socket.readyState !== OPEN) await this.#change();
  }

  take(): void {
    this.#isBusy = true;
  }

  /** Call after a response's last event. What came after that event is dropped. */
  release(held: HeldResponse | undefined): void {
    this.held = held;
    this.#isBusy = false;
    for (const message of this.#messages.splice(0)) this.#deliver(message);
  }

  send(message: string): void {
    this.#throwIfClosed();
    this.#socket.send(message);
  }

  /** Throws once the socket has closed and its messages have been read. */
  async next(): Promise<Message> {
    while (this.#messages.length === 0) await this.#change();
    return this.#messages.shift() as Message;
  }

  close(how = "was closed", detail = ""): void {
    if (this.#end) return;
    this.#end = { how, detail };
    this.held = undefined;
    this.#wake();
    try {
      this.#socket.close(NORMAL_CLOSURE);
      // Waiting for a dead server to confirm would keep the process alive.
      this.#socket.terminate?.();
    } catch {
      // workerd throws if the socket has failed already.
    }
  }

  #receive(data: string | ArrayBuffer): void {
    if (this.#end) return;
    const text = typeof data === "string" ? data : new TextDecoder().decode(data);
    const event = parseFields(text);
    if (!this.#lateEvents.isLate(event)) this.#deliver({ text, event });
  }

  #deliver(message: Message): void {
    if (this.#isBusy) {
      this.#messages.push(message);
      this.#wake();
    } else if (isErrorEvent(message.event)) {
      // Between responses, an error is about the connection, such as its age.
      this.close();
    }
  }

  #change(): Promise<void> {
    this.#throwIfClosed();
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  #throwIfClosed(): void {
    if (!this.#end) return;
    const { how, detail } = this.#end;
    // A reason has at most 123 bytes, so it may break off within a key, with or without an ellipsis.
    const reason = detail && mask(detail.replace(/(\.{3}|…)$/, ""), { ...this.keys, isCut: true }).trim();
    throw new AgentError("network", `the WebSocket ${how}${reason ? ` (${reason})` : ""}`);
  }
}
