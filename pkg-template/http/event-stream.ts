/** Proxies close a connection that falls silent, and workerd learns that a client has gone only by writing. */
const KEEP_ALIVE_MS = 1_000;

const HEADERS = {
  "content-type": "text/event-stream",
  // The last two keep compressing middleware and nginx from holding events back.
  "cache-control": "no-store, no-transform",
  "x-accel-buffering": "no",
};

const encoder = new TextEncoder();

/** Server-sent events. What is sent after the client has left goes nowhere. */
export class EventStream {
  readonly #body: ReadableStream<Uint8Array>;
  readonly #keepAlive = setInterval(() => this.#write(":\n\n"), KEEP_ALIVE_MS);
  #controller: ReadableStreamDefaultController<Uint8Array> | undefined;

  constructor(onLeave: () => void) {
    this.#body = new ReadableStream({
      start: (controller) => {
        this.#controller = controller;
      },
      cancel: () => {
        this.#release();
        onLeave();
      },
    });
  }

  /** `data` must be one line. */
  send(data: string): void {
    this.#write(`data: ${data}\n\n`);
  }

  close(): void {
    this.#controller?.close();
    this.#release();
  }

  toResponse(headers: Record<string, string>): Response {
    return new Response(this.#body, { headers: { ...HEADERS, ...headers } });
  }

  #write(text: string): void {
    this.#controller?.enqueue(encoder.encode(text));
  }

  #release(): void {
    this.#controller = undefined;
    clearInterval(this.#keepAlive);
  }
}
