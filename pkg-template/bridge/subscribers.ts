// Tells a context's listeners that it has changed.

import type { HeldContext } from "./held-context.js";

export class Subscribers {
  readonly #held: HeldContext;
  /** Each is wrapped, so that a function can subscribe twice. */
  readonly #all = new Set<{ listener(): void }>();
  /** The state that they last heard of. */
  #state: string | undefined;
  #isDue = false;

  constructor(held: HeldContext) {
    this.#held = held;
  }

  add(listener: () => void): () => void {
    // Counts as a use, so that the context is never parked under its listeners.
    this.#held.use(() => {});
    if (this.#all.size === 0) this.#state = this.#readState();
    const subscription = { listener };
    this.#all.add(subscription);
    return () => void this.#all.delete(subscription);
  }

  /** For a run, which must not call the caller's code in the middle of passing on its events. */
  notifySoon(): void {
    if (this.#all.size === 0 || this.#isDue) return;
    this.#isDue = true;
    queueMicrotask(() => {
      this.#isDue = false;
      this.notify();
    });
  }

  /** Does nothing unless the context has changed. */
  notify(): void {
    const state = this.#all.size > 0 ? this.#readState() : undefined;
    if (state === undefined || state === this.#state) return;
    this.#state = state;
    for (const subscription of [...this.#all]) {
      if (this.#all.has(subscription)) callListener(subscription.listener, "context");
    }
  }

  #readState(): string | undefined {
    return this.#held.peek((context) => `${context.length()} ${context.head()}`);
  }
}

/** A listener that throws must harm neither the change nor the other listeners. */
export function callListener(listener: () => void, source: "context" | "chat"): void {
  try {
    listener();
  } catch (error) {
    console.error(`agentfold: a ${source}'s listener threw.`, error);
  }
}
