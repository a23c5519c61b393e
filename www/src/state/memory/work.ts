// Long writes to the memory. They run one at a time, show their progress, and can be stopped.

import { signal } from "@preact/signals";
import { announceChange } from "./changes";

export interface Progress {
  kind: "adding" | "embedding";
  title: string;
  /** From 0 to 1. */
  fraction: number;
}

export const progress = signal<Progress | undefined>(undefined);

let queue = Promise.resolve();
let controller = new AbortController();

/** `work` reports its own failures. */
export function enqueue(work: (stopped: AbortSignal) => Promise<void>): Promise<void> {
  const stopped = controller.signal;
  const finished = queue.then(() => work(stopped));
  queue = finished.finally(() => {
    progress.value = undefined;
    announceChange();
  });
  return queue;
}

/** Stops what is waiting too. */
export function stopWork(): void {
  controller.abort();
  controller = new AbortController();
}
