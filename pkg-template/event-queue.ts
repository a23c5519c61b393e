import type { CoreEvent } from "./bridge/batch.js";
import type { EventReviver } from "./bridge/events.js";
import { AgentError } from "./errors.js";
import type { AgentEvent } from "./types/events.js";

type Waiter = (result: IteratorResult<AgentEvent, undefined> | Promise<never>) => void;

/** Holds a run's events for its one reader. */
export class EventQueue {
  /** Finishes each event at the moment that the reader gets it. A run that fails at its start has none. */
  reviver: EventReviver | undefined;
  #events: (CoreEvent | undefined)[] = [];
  #next = 0;
  #waiters: Waiter[] = [];
  #closed = false;
  /** Thrown at the reader once, after the last event. */
  #error: AgentError | undefined;
  #hasReader = false;

  push(event: CoreEvent): void {
    if (this.#closed) return;
    if (this.#waiters.length === 0) {
      this.#events.push(event);
      return;
    }
    // Before a waiter is taken, which a throw would leave waiting for good.
    const value = this.#finish(event);
    // There is nearly always one, for which `shift` would free the array's storage at every event.
    const waiter = this.#waiters.length > 1 ? this.#waiters.shift() : this.#waiters.pop();
    waiter?.({ done: false, value });
  }

  close(error?: AgentError): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#error = error;
    for (const waiter of this.#waiters.splice(0)) waiter(this.#end());
  }

  /** `onLeave` is called, and awaited, if the reader stops early. */
  read(onLeave: () => Promise<unknown>): AsyncIterator<AgentEvent, undefined> {
    if (this.#hasReader) {
      return {
        next: () => Promise.reject(new AgentError("invalid_input", "a run's events have one reader")),
      };
    }
    this.#hasReader = true;
    return {
      next: () => this.#take(),
      return: async () => {
        this.close();
        this.#events = [];
        this.#error = undefined;
        await onLeave();
        return { done: true, value: undefined };
      },
    };
  }

  #take(): Promise<IteratorResult<AgentEvent, undefined>> {
    const event = this.#events[this.#next];
    if (event === undefined) {
      return this.#closed
        ? Promise.resolve(this.#end())
        : new Promise((resolve) => this.#waiters.push(resolve));
    }
    // An index, because `shift` takes time in proportion to a long queue.
    this.#events[this.#next++] = undefined;
    if (this.#next === this.#events.length) {
      this.#events.length = 0;
      this.#next = 0;
    }
    return Promise.resolve({ done: false, value: this.#finish(event) });
  }

  #finish(event: CoreEvent): AgentEvent {
    return this.reviver?.revive(event) ?? (event as AgentEvent);
  }

  #end(): IteratorResult<AgentEvent, undefined> | Promise<never> {
    const error = this.#error;
    this.#error = undefined;
    return error ? Promise.reject(error) : { done: true, value: undefined };
  }
}
