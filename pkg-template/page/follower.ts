// Loads what other tabs have written, whenever there is a reason to look and no task is using the context.

import type { ContextHolder } from "./context-holder.js";
import type { LogWatcher, SharedLog } from "./shared-log.js";

interface FollowerOwner extends Omit<LogWatcher, "onHint"> {
  isBusy(): boolean;
  /** The holder has a new context, or a new error. */
  onChange(): void;
}

export class Follower {
  readonly #log: SharedLog;
  readonly #holder: ContextHolder;
  readonly #owner: FollowerOwner;
  #stopWatching: (() => void) | undefined;
  #hasHint = false;
  #isLooking = false;

  constructor(log: SharedLog, holder: ContextHolder, owner: FollowerOwner) {
    this.#log = log;
    this.#holder = holder;
    this.#owner = owner;
  }

  /** Does nothing if it has started already. */
  start(): void {
    if (this.#stopWatching) return;
    const onHint = () => {
      this.#hasHint = true;
      this.lookIfDue();
    };
    this.#stopWatching = this.#log.watch({ ...this.#owner, onHint });
    onHint();
  }

  /** Frees the context too, since it would fall behind. */
  stop(): void {
    this.#stopWatching?.();
    this.#stopWatching = undefined;
    this.#holder.free();
  }

  /** The owner must not be busy. A failure to load is left in the holder. */
  async look(): Promise<void> {
    const holder = this.#holder;
    const { context, error } = holder;
    await holder.refresh().catch(() => {});
    if (holder.context !== context || holder.error !== error) this.#owner.onChange();
  }

  /** Call it when the owner is no longer busy. */
  async lookIfDue(): Promise<void> {
    if (this.#isLooking) return;
    this.#isLooking = true;
    while (this.#hasHint && this.#stopWatching && !this.#owner.isBusy()) {
      this.#hasHint = false;
      await this.look();
    }
    this.#isLooking = false;
  }
}
