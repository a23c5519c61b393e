import { discard } from "../responses.js";
import type { BackgroundApi } from "./api.js";
import { within } from "./waiting.js";

/** How long the end of a run waits for a provider that does not answer. */
const GRACE_MS = 3000;

/** The responses that one run has left running at the provider. They are cancelled when the run ends. */
export class Unfinished {
  /** Each with its latest request, whose key is the freshest. */
  readonly #responses = new Map<string, BackgroundApi>();
  readonly #awaited = new Set<Promise<unknown>>();
  readonly #connections = new Set<AbortController>();

  /** For a request that must outlast an abort. It is aborted once the run has stopped waiting for it. */
  connect(): AbortController {
    const connection = new AbortController();
    this.#connections.add(connection);
    connection.signal.addEventListener("abort", () => this.#connections.delete(connection));
    return connection;
  }

  add(id: string, api: BackgroundApi): void {
    this.#responses.set(id, api);
  }

  delete(id: string): void {
    this.#responses.delete(id);
  }

  cancel(id: string): void {
    const api = this.#responses.get(id);
    if (!api) return;
    this.#responses.delete(id);
    this.waitFor(api.cancel(id, this.connect().signal).then(discard));
  }

  /** Has the run's end wait for `work`. Its failure changes nothing about how the run ends. */
  waitFor(work: Promise<unknown>): void {
    const settled: Promise<unknown> = work.catch(() => {}).then(() => this.#awaited.delete(settled));
    this.#awaited.add(settled);
  }

  async close(): Promise<void> {
    for (const id of this.#responses.keys()) this.cancel(id);
    await within(GRACE_MS, this.#settled());
    for (const connection of this.#connections) connection.abort();
  }

  async #settled(): Promise<void> {
    // A response whose id comes late adds its cancellation.
    while (this.#awaited.size > 0) await Promise.all(this.#awaited);
  }
}
