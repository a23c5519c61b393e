// Starts a background response or finds the one to resume, and decides when it is cancelled.

import { AgentError } from "../../errors.js";
import type { TransportRequest } from "../../types/transport.js";
import { parseFields } from "../json-text.js";
import { resourceOf } from "../resources.js";
import { discard } from "../responses.js";
import { eventResponse } from "../sse.js";
import { BackgroundApi } from "./api.js";
import { Follower } from "./follower.js";
import { Progress } from "./progress.js";
import { readWhole, Source } from "./source.js";
import { Unfinished } from "./unfinished.js";

export function sendInBackground(request: TransportRequest, intervalMs: number): Promise<Response> {
  return new BackgroundReply(request, intervalMs).send();
}

class BackgroundReply {
  readonly #request: TransportRequest;
  readonly #api: BackgroundApi;
  readonly #unfinished: Unfinished;
  readonly #progress = new Progress();
  readonly #follower: Follower;

  constructor(request: TransportRequest, intervalMs: number) {
    this.#request = request;
    this.#api = new BackgroundApi(request);
    this.#unfinished = resourceOf(request, Unfinished);
    this.#follower = new Follower(this.#api, this.#progress, intervalMs, request.signal);
  }

  async send(): Promise<Response> {
    const { resumeId } = this.#request;
    const resumed = resumeId === undefined ? undefined : await this.#resume(resumeId);
    if (resumed) return resumed;
    this.#request.signal.throwIfAborted();
    const creating = this.#create();
    this.#unfinished.waitFor(creating);
    return creating;
  }

  /** Gives `undefined` if the provider no longer has the response, or an earlier run cancelled it. */
  async #resume(id: string): Promise<Response | undefined> {
    const { signal } = this.#request;
    this.#unfinished.add(id, this.#api);
    const response = await this.#api.retrieve(id, signal);
    const isGone = response.status === 404 || response.status === 410;
    if (!response.ok && !isGone) return response;
    if (isGone) discard(response);
    const payload = isGone ? "" : await readWhole(response, signal);
    if (isGone || parseFields(payload).status === "cancelled") {
      this.#unfinished.delete(id);
      return undefined;
    }
    return this.#respond(response, this.#progress.accept(payload));
  }

  /** An abort does not stop this, since only the id that it waits for can cancel the response. */
  async #create(): Promise<Response> {
    const { signal } = this.#request;
    const connection = this.#unfinished.connect();
    const response = await this.#api.create(connection.signal);
    if (!response.ok && !signal.aborted) return response;
    const source = new Source(response, connection);
    let first = "";
    while (first === "") first = this.#progress.accept((await source.next()) ?? cutOff());
    if (!signal.aborted) {
      signal.addEventListener("abort", () => source.close());
      return this.#respond(response, first, source);
    }
    source.close();
    // The core never learned this id, so no retry can pick the response up.
    this.#track();
    this.#cancel();
    throw signal.reason;
  }

  #respond(response: Response, first: string, source?: Source): Response {
    const { signal } = this.#request;
    this.#track();
    signal.addEventListener("abort", () => {
      // After a time-out, a retry picks the response up. If none does, the end of the run cancels it.
      if (signal.reason?.name !== "TimeoutError") this.#cancel();
    });
    return eventResponse(this.#events(first, source), response.headers.get("x-request-id"));
  }

  async *#events(first: string, source: Source | undefined): AsyncGenerator<string> {
    yield first;
    for await (const payload of this.#follower.follow(source)) {
      this.#track();
      yield payload;
    }
  }

  #track(): void {
    const { id, isFinished } = this.#progress;
    if (id === undefined) return;
    if (isFinished) this.#unfinished.delete(id);
    else this.#unfinished.add(id, this.#api);
  }

  #cancel(): void {
    const { id } = this.#progress;
    if (id !== undefined) this.#unfinished.cancel(id);
  }
}

function cutOff(): never {
  throw new AgentError("network", "the reply was cut off before its first event");
}
