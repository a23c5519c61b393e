// A memory does not tell when it changes, so each tab that writes to it tells itself and the others.

import { signal } from "@preact/signals";

const channel = new BroadcastChannel("agentfold.memory");

/** Goes up whenever the memory may have changed. */
export const revision = signal(0);

export function announceChange(): void {
  revision.value++;
  channel.postMessage(null);
}

channel.onmessage = () => revision.value++;
