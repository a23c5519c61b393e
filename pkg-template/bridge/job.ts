// Starts work in the core, and sees it to its one end: a run, a save, an embedding or a warm-up.

import { AgentError } from "../errors.js";
import { type CoreEvent, readBatch } from "./batch.js";
import { type Core, type ErrorJson, toError } from "./core.js";
import { type CoreRun, Driver, type Listener } from "./driver.js";
import type { RunEnvironment } from "./handler.js";
import type { Subscribers } from "./subscribers.js";

export interface Job {
  instance: Core;
  run: CoreRun;
  environment: RunEnvironment;
  signal?: AbortSignal;
  /** Takes each event but the last. */
  events?: { push(event: CoreEvent): void };
  /** Is told after each poll, since any poll may have written to the context. */
  subscribers?: Subscribers;
  /** Called if the result comes later than the core's end. Another run may write to the context in between. */
  onClosing?(): void;
  onResult(result: unknown): void;
  onError(error: AgentError): void;
}

/** The job may end before this returns. */
export function launch(job: Job): Driver {
  const listener = new JobListener(job, () => driver.abort(job.signal?.reason));
  const driver = new Driver(job.instance, job.run, job.environment, listener);
  job.signal?.addEventListener("abort", listener.onAbort);
  if (job.signal?.aborted) listener.onAbort();
  driver.drive();
  return driver;
}

/** Events pass only through methods. Code that is optimised for one run's closures is thrown away at the next run. */
class JobListener implements Listener {
  readonly #job: Job;
  readonly onAbort: () => void;
  /** Why an event could not be passed on. The job fails with it, once the core has ended its work. */
  #failure: AgentError | undefined;

  constructor(job: Job, onAbort: () => void) {
    this.#job = job;
    this.onAbort = onAbort;
  }

  receive(batch: string): boolean {
    this.#job.subscribers?.notifySoon();
    if (!batch) return false;
    for (const event of readBatch(batch)) {
      if (event.type === "done" || event.type === "error") {
        this.#end(event);
        return true;
      }
      if (!this.#failure) this.#pass(event);
    }
    return false;
  }

  #pass(event: CoreEvent): void {
    try {
      this.#job.events?.push(event);
    } catch (cause) {
      this.#failure = new AgentError("internal", `an event could not be passed on: ${cause}`, { cause });
      // Only the core can free the context, and it is in the middle of a poll's events.
      queueMicrotask(this.onAbort);
    }
  }

  beginClosing(): void {
    this.#job.onClosing?.();
  }

  fail(error: AgentError): void {
    this.#job.signal?.removeEventListener("abort", this.onAbort);
    this.#job.onError(error);
  }

  #end({ error, result }: CoreEvent): void {
    const { signal, environment, onResult } = this.#job;
    signal?.removeEventListener("abort", this.onAbort);
    if (error) this.fail(toError(error as ErrorJson, environment.table));
    else if (this.#failure) this.fail(this.#failure);
    else onResult(result);
  }
}

export function checkSignal(signal: AbortSignal | undefined): void {
  if (signal != null && typeof signal.addEventListener !== "function") {
    throw new AgentError("invalid_config", "signal must be an AbortSignal");
  }
}
