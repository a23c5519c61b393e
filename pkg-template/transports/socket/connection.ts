import { AgentError } from "../../errors.js";
import { parseFields } from "../json-text.js";
import type { HeldResponse } from "./held-response.js";

const OPEN = 1;
const NORMAL_CLOSURE = 1000;

/** One socket. It carries one response at a time, since an event does not say which response it belongs to. */
export class Connection {
  /** What the provider keeps for this socket, which is its last response if that completed. */
  held: HeldResponse | undefined;
  readonly #socket: WebSocket;
  #isBusy = true;
  #messages: string[] = [];
  #end: AgentError | undefined;
  #wake = () => {};

  constructor(socket: WebSocket) {
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => this.#wake());
    socket.addEventListener("message", ({ data }) => this.#receive(data));
    socket.addEventListener("error", (event) => this.close("failed", (event as ErrorEvent).message));
    socket.addEventListener("close", ({ code, reason }) => this.close(`closed with code ${code}`, reason));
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
    for (const message of this.#messages.splice(0)) this.#receive(message);
  }

  send(message: string): void {
    if (this.#end) throw this.#end;
    this.#socket.send(message);
  }

  /** Throws once the socket has closed and its messages have been read. */
  async next(): Promise<string> {
    while (this.#messages.length === 0) await this.#change();
    return this.#messages.shift() as string;
  }

  close(how = "was closed", detail?: string): void {
    if (this.#end) return;
    this.#end = new AgentError("network", `the WebSocket ${how}${detail ? ` (${detail})` : ""}`);
    this.held = undefined;
    this.#wake();
    try {
      this.#socket.close(NORMAL_CLOSURE);
    } catch {
      // workerd throws if the socket has failed already.
    }
  }

  #receive(data: string | ArrayBuffer): void {
    if (this.#end) return;
    const message = typeof data === "string" ? data : new TextDecoder().decode(data);
    if (this.#isBusy) {
      this.#messages.push(message);
      this.#wake();
    } else if (parseFields(message).type === "error") {
      // Between responses, an error is about the connection, such as its age.
      this.close();
    }
  }

  #change(): Promise<void> {
    if (this.#end) return Promise.reject(this.#end);
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }
}
