/** Proxies close a connection that falls silent, and workerd learns that a client has gone only by writing. */
const KEEP_ALIVE_MS = 1_000;

const HEADERS = {
  "content-type": "text/event-stream",
  // The last two keep compressing middleware and nginx from holding events back.
  "cache-control": "no-store, no-transform",
  "x-accel-buffering": "no",
};

/** As much as a request may have: a client could not send back a longer reply. */
const MAX_UNREAD = 16 * 2 ** 20;

/** Tools' results and a model's files come all at once, and so may be past that limit for a client that reads at full speed. */
const RESULTS_GRACE_MS = 10_000;

const encoder = new TextEncoder();

/** Server-sent events. What is sent after `close`, or after the client has left, goes nowhere. */
export class EventStream {
  readonly #body: ReadableStream<Uint8Array>;
  readonly #keepAlive = setInterval(() => {
    if (this.#unread === "") this.#write(":\n\n");
  }, KEEP_ALIVE_MS);
  #controller: ReadableStreamDefaultController<Uint8Array> | undefined;
  /** One text, since a queue of small chunks would take several times their size. */
  #unread = "";
  /** How much of it is tools' results, and until when those do not count. */
  #results: { length: number; graceEnd: number } | undefined;
  #isClientWaiting = false;

  constructor(onLeave: () => void) {
    const source: UnderlyingDefaultSource<Uint8Array> = {
      start: (controller) => {
        this.#controller = controller;
      },
      pull: () => {
        this.#isClientWaiting = true;
        this.#flush();
      },
      cancel: () => {
        this.#release();
        onLeave();
      },
    };
    this.#body = new ReadableStream(source, { highWaterMark: 0 });
  }

  /** Whether the client has left more unread than is kept for it. */
  get isOverfull(): boolean {
    const results = this.#results;
    const excused = results && Date.now() < results.graceEnd ? results.length : 0;
    return this.#unread.length - excused > MAX_UNREAD;
  }

  /** What `send` sends here, the client gets time to read. */
  asResult(send: () => void): void {
    const before = this.#unread.length;
    send();
    if (this.#unread.length <= before) return;
    this.#results ??= { length: 0, graceEnd: Date.now() + RESULTS_GRACE_MS };
    this.#results.length += this.#unread.length - before;
  }

  /** `data` must be one line. */
  send(data: string): void {
    this.#write(`data: ${data}\n\n`);
  }

  close(): void {
    this.#flush();
    this.#controller?.close();
    this.#release();
  }

  toResponse(headers: Record<string, string>): Response {
    return new Response(this.#body, { headers: { ...HEADERS, ...headers } });
  }

  #write(text: string): void {
    if (!this.#controller) return;
    this.#unread += text;
    if (this.#isClientWaiting) this.#flush();
  }

  #flush(): void {
    if (this.#unread === "") return;
    const chunk = encoder.encode(this.#unread);
    this.#unread = "";
    this.#results = undefined;
    this.#isClientWaiting = false;
    this.#controller?.enqueue(chunk);
  }

  #release(): void {
    this.#controller = undefined;
    this.#unread = "";
    this.#results = undefined;
    clearInterval(this.#keepAlive);
  }
}
