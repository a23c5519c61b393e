// One conversation in a store, which other tabs may write to as well.

import { StoreLink } from "../bridge/store.js";
import { extrasOf } from "../bridge/store-extras.js";
import { AgentContext } from "../context.js";
import { lockOf } from "../stores/local-locks.js";
import type { Store } from "../types/store.js";

/** Finds what no tab announces: a deletion, a run outside any chat, and a tab that died. */
const POLL_MS = 1000;

/** It holds no text. Stores that have the same id share a channel, so a notice is only a reason to look. */
interface Notice {
  /** The id of a user's message, whose run is to stop. */
  stop?: string;
}

export interface LogWatcher {
  /** The log may have changed. */
  onHint(): void;
  onStop?(messageId: string): void;
  /** Whether the log shows a run that is live elsewhere. */
  isFollowingRun(): boolean;
}

export class SharedLog {
  readonly #store: Store;
  readonly #link: StoreLink;
  #channel: BroadcastChannel | undefined;
  /** Tells a log from one of the same length that has replaced it. */
  #last: { length: number; record: string | undefined } | undefined;

  constructor(store: Store, id: string) {
    this.#store = store;
    this.#link = new StoreLink(store, id, {
      localLock: lockOf(store),
      onStored: () => this.#post({}),
    });
  }

  /** Other tabs are told of each write that the context makes. */
  open(): Promise<AgentContext> {
    this.#last = undefined;
    return AgentContext.$open(this.#link);
  }

  /** Whether opening the log again would give something else. `context` must have no run of its own. */
  async hasChanged(context: AgentContext): Promise<boolean> {
    const { length, isUnfinished } = context
      .$held()
      .use((held) => ({ length: held.length(), isUnfinished: held.interrupted() }));
    const [record, next] = await this.#recordsAround(length);
    const isReplaced = this.#last?.length === length && this.#last.record !== record;
    if (next !== undefined || (length > 0 && record === undefined) || isReplaced) return true;
    this.#last = { length, record };
    const wasRunning = isUnfinished && !context.interrupted;
    return wasRunning && !(await this.#link.isRunning());
  }

  /** For a context whose run is live elsewhere. Resolves once `hasChanged`, or at an abort. */
  async waitForChange(context: AgentContext, signal: AbortSignal): Promise<void> {
    let onHint = () => {};
    const wake = () => onHint();
    const stopWatching = this.watch({ onHint: wake, isFollowingRun: () => true });
    signal.addEventListener("abort", wake);
    try {
      while (!signal.aborted) {
        const hinted = new Promise<void>((resolve) => {
          onHint = resolve;
        });
        if (await this.hasChanged(context)) return;
        await hinted;
      }
    } finally {
      signal.removeEventListener("abort", wake);
      stopWatching();
    }
  }

  askToStop(messageId: string): void {
    this.#post({ stop: messageId });
  }

  /** Returns the function that stops watching. */
  watch({ onHint, onStop, isFollowingRun }: LogWatcher): () => void {
    const channel = this.#openChannel();
    this.#channel = channel;
    channel?.addEventListener("message", ({ data }: MessageEvent<Notice | undefined>) => {
      if (typeof data?.stop === "string") onStop?.(data.stop);
      else onHint();
    });

    const page: Document | undefined = globalThis.document;
    page?.addEventListener("visibilitychange", onHint);
    // A user's own store can only be loaded whole, and perhaps over a network.
    const isCheap = extrasOf(this.#store) !== undefined;
    const timer = setInterval(() => {
      if (isFollowingRun() || (isCheap && !page?.hidden)) onHint();
    }, POLL_MS);

    // In Node, neither should keep the process alive.
    for (const handle of [channel, timer]) Object(handle).unref?.();
    return () => {
      clearInterval(timer);
      page?.removeEventListener("visibilitychange", onHint);
      channel?.close();
      this.#channel = undefined;
    };
  }

  /** The last record of a log that has `length` records, and the record after that one. */
  async #recordsAround(length: number): Promise<(string | undefined)[]> {
    const { id } = this.#link;
    const readLast = extrasOf(this.#store)?.readLast;
    if (readLast)
      return Promise.all([length > 0 ? readLast(id, length) : undefined, readLast(id, length + 1)]);
    const records = await this.#link.load();
    return [records[length - 1], records[length]];
  }

  /** A channel does not hear its own messages, so the one that watches is also the one that posts. */
  #post(notice: Notice): void {
    const channel = this.#channel ?? this.#openChannel();
    channel?.postMessage(notice);
    if (channel !== this.#channel) channel?.close();
  }

  #openChannel(): BroadcastChannel | undefined {
    if (typeof BroadcastChannel === "undefined") return undefined;
    return new BroadcastChannel(JSON.stringify(["agentfold", this.#link.id]));
  }
}
