/// <reference lib="esnext.disposable" preserve="true" />

import { encode } from "./bridge/encode.js";
import { HeldContext } from "./bridge/held-context.js";
import { AgentError } from "./errors.js";
import type { Message, Usage } from "./types/messages.js";

/** A point in a context's history. It never changes. */
export interface ContextSnapshot {
  readonly id: string;
  /** A fresh copy at each reading. */
  readonly messages: Message[];
}

// Where a runtime lacks `Symbol.dispose`, compilers that lower `using` look for this one.
const DISPOSE: typeof Symbol.dispose = Symbol.dispose ?? (Symbol.for("Symbol.dispose") as never);

/**
 * A conversation's history. It has one run at a time: during a run, reading works, and a write fails with
 * `context_busy`. All that goes in or comes out is copied.
 */
export class AgentContext {
  #held = new HeldContext();

  constructor(messages?: readonly Message[]) {
    if (messages === undefined) return;
    const json = encode(messages, "invalid_input");
    this.#held.use((context) => context.addAll(json));
  }

  /** What the model sees now. */
  get messages(): Message[] {
    return readMessages(this.#held);
  }

  /** Summed over this branch. */
  get usage(): Usage {
    return JSON.parse(this.#held.use((context) => context.usage()));
  }

  /** The union over `messages`. */
  get scopes(): string[] {
    return JSON.parse(this.#held.use((context) => context.scopes()));
  }

  /** Any message but a result closes the calls that still wait for one. */
  add(message: Message): void {
    const json = encode(message, "invalid_input");
    this.#held.use((context) => context.add(json));
  }

  /** Takes constant time. */
  snapshot(): ContextSnapshot {
    const held = this.#held.derive((context) => context.fork());
    return Object.freeze({
      id: held.use((context) => context.head()),
      get messages() {
        return readMessages(held);
      },
    });
  }

  /** Goes back or forth to a snapshot, in constant time. The branch that is left is kept. */
  restore(to: ContextSnapshot | string): void {
    const id = typeof to === "string" ? to : to?.id;
    if (typeof id !== "string") throw new AgentError("invalid_input", "restore takes a snapshot or an id");
    this.#held.use((context) => context.restore(id));
  }

  /** Frees the memory now instead of at garbage collection. Never required. */
  [DISPOSE](): void {
    this.#held.dispose();
  }

  /** @internal */
  $held(): HeldContext {
    return this.#held;
  }
}

function readMessages(held: HeldContext): Message[] {
  return JSON.parse(held.use((context) => context.messages()));
}
