// Follows a background response to its end, over as many connections as that takes.

import { AgentError } from "../../errors.js";
import { readRetryAfter } from "../../retry-after.js";
import { parseFields } from "../json-text.js";
import { discard, hasEnded, hasFailed, isErrorEvent } from "../responses.js";
import { SIGN_OF_LIFE } from "../sse.js";
import type { BackgroundApi } from "./api.js";
import { NeedsRetry, type Progress } from "./progress.js";
import { readWhole, Source } from "./source.js";
import { controllerUnder, sleep, within } from "./waiting.js";

/** After this many requests in a row have failed, the attempt fails, and the core's `retry` decides. */
const MOST_FAILURES = 5;
/** After this many intervals without an event, the response's status is asked for. */
const SILENT_INTERVALS = 10;

export class Follower {
  readonly #api: BackgroundApi;
  readonly #progress: Progress;
  readonly #intervalMs: number;
  readonly #signal: AbortSignal;
  #canStream: boolean;
  #failures = 0;
  /** The wait that the provider last asked for. */
  #retryAfterMs = 0;

  constructor(api: BackgroundApi, progress: Progress, intervalMs: number, signal: AbortSignal) {
    this.#api = api;
    this.#progress = progress;
    this.#intervalMs = intervalMs;
    this.#signal = signal;
    this.#canStream = api.isStreamed;
  }

  /** `opened` is the body of the request that created the response. */
  async *follow(opened: Source | undefined): AsyncGenerator<string> {
    const progress = this.#progress;
    let source = opened;
    // A resumed stream is rejoined at once.
    let isDue = !opened && this.#canStream;
    while (source || !progress.isFinished) {
      const { id } = progress;
      try {
        if (source) yield* this.#read(source);
        else if (id !== undefined) yield* this.#askAgain(id, isDue);
        // The core reports the reply as cut off.
        else return;
      } catch (error) {
        this.#countFailure(error);
      }
      source = undefined;
      isDue = false;
    }
  }

  async *#askAgain(id: string, isDue: boolean): AsyncGenerator<string> {
    const delayMs = Math.max(this.#intervalMs * 2 ** this.#failures, this.#retryAfterMs);
    this.#retryAfterMs = 0;
    if (!isDue) await sleep(delayMs, this.#signal);
    // The last try is a poll, since a provider whose streams fail may still answer those.
    const isLastTry = this.#failures === MOST_FAILURES - 1;
    if (this.#canStream && this.#progress.canRejoin && !isLastTry) yield* this.#rejoin(id);
    else yield this.#progress.accept(await this.#retrieve(id));
  }

  async *#rejoin(id: string): AsyncGenerator<string> {
    const { cursor } = this.#progress;
    const connection = controllerUnder(this.#signal);
    try {
      const response = await this.#api.stream(id, cursor, connection.signal);
      if (!response.ok) throw this.#refusal(response);
      const ending = yield* this.#read(new Source(response, connection));
      // An error in place of the first event is a refusal too.
      if (ending === "error" && this.#progress.cursor === cursor) this.#canStream = false;
    } catch (error) {
      if (!(error instanceof Refusal) || error.isPassing) this.#countFailure(error);
      // A provider can refuse to stream a response that it still has.
      else this.#canStream = false;
      if (error instanceof Refusal) return;
    } finally {
      connection.abort();
    }
    // A stream that brought nothing is worth another try only while the response is running.
    if (this.#canStream && this.#progress.cursor === cursor && !this.#progress.isFinished) {
      this.#canStream = await this.#isRunning(id);
      yield SIGN_OF_LIFE;
    }
  }

  async *#read(source: Source): AsyncGenerator<string, "end" | "error"> {
    try {
      for (;;) {
        const payload = yield* this.#awaitPayload(source);
        if (payload === undefined) return "end";
        const { id, isFinished } = this.#progress;
        // The body is read to its end, so that the connection can be used again.
        if (isFinished) continue;
        const fields = parseFields(payload);
        if (id !== undefined && isErrorEvent(fields)) {
          yield await this.#checkError(id, payload);
          return "error";
        }
        const accepted = this.#progress.accept(payload, fields);
        if (accepted !== SIGN_OF_LIFE) this.#failures = 0;
        yield accepted;
      }
    } finally {
      source.close();
    }
  }

  /** An error event may be about the stream alone. The response's status tells whether it has failed. */
  async #checkError(id: string, event: string): Promise<string> {
    try {
      const response = await this.#retrieve(id);
      return hasFailed(parseFields(response)) ? this.#progress.accept(response) : SIGN_OF_LIFE;
    } catch (error) {
      // A retry can mend an expired key, but not a provider that has no status to give.
      if (error instanceof Refusal && !error.isPassing && !error.isOfKey) return event;
      throw error;
    }
  }

  /**
   * A queued or a thinking response has no events for minutes, and neither has a dead connection. The status tells
   * them apart. Gives `undefined` if the stream has ended, or stays silent after the response has.
   */
  async *#awaitPayload(source: Source): AsyncGenerator<string, string | undefined> {
    const next = source.next().then((payload) => ({ payload }));
    for (let isOver = false; ; ) {
      const silenceMs = Math.max(this.#intervalMs * SILENT_INTERVALS, this.#retryAfterMs);
      const arrived = await within(silenceMs, next);
      if (arrived || isOver) return arrived?.payload;
      const { id } = this.#progress;
      if (id === undefined) continue;
      // An event must not wait for this answer, and the stream may outlive a failure to get it.
      const status = await Promise.race([this.#isRunning(id).catch(() => undefined), next]);
      if (typeof status !== "boolean") continue;
      isOver = !status;
      yield SIGN_OF_LIFE;
    }
  }

  async #isRunning(id: string): Promise<boolean> {
    return !hasEnded(parseFields(await this.#retrieve(id)));
  }

  async #retrieve(id: string): Promise<string> {
    // A `fetch` leaves a listener on its signal, and a long reply has thousands of these requests.
    const connection = controllerUnder(this.#signal);
    try {
      const response = await this.#api.retrieve(id, connection.signal);
      if (!response.ok) throw this.#refusal(response);
      const payload = await readWhole(response, connection.signal);
      if (typeof parseFields(payload).id !== "string")
        throw new TypeError("a poll was not answered with a response");
      this.#failures = 0;
      this.#retryAfterMs = 0;
      return payload;
    } finally {
      connection.abort();
    }
  }

  #refusal(response: Response): Refusal {
    discard(response);
    this.#retryAfterMs = readRetryAfter(Object.fromEntries(response.headers)) ?? 0;
    return new Refusal(response.status);
  }

  /** Throws unless asking again may help. */
  #countFailure(error: unknown): void {
    this.#signal.throwIfAborted();
    if (this.#progress.isFinished) return;
    const isTooLarge = error instanceof AgentError && error.code === "limit_exceeded";
    const isLasting = error instanceof NeedsRetry || (error instanceof Refusal && !error.isPassing);
    this.#failures += 1;
    if (isTooLarge || isLasting || this.#failures >= MOST_FAILURES) throw error;
  }
}

/** The retry has a fresh key. If it is refused too, the core reads that refusal and gives it its proper code. */
class Refusal extends AgentError {
  readonly isPassing: boolean;
  readonly isOfKey: boolean;

  constructor(status: number) {
    super("network", `a request for the background response was answered with HTTP ${status}`, { status });
    this.isPassing = status === 408 || status === 429 || status >= 500;
    this.isOfKey = status === 401 || status === 403;
  }
}
