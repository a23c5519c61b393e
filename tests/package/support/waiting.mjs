// Lets tests wait for things to happen, not for time to pass.

import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";

/** `Promise.withResolvers`, which Node 20 lacks. */
export function deferred() {
  const settlers = {};
  const promise = new Promise((resolve, reject) => Object.assign(settlers, { resolve, reject }));
  return { promise, ...settlers };
}

export function never() {
  return new Promise(() => {});
}

/** Resolves with the signal's reason, and rejects if no abort comes. */
export async function aborted(signal) {
  if (!signal.aborted) await within(once(signal, "abort"), "the signal to abort");
  return signal.reason;
}

/** Far more than anything needs: it only turns a hang into a failure that names its cause. */
const PATIENCE_MS = 20_000;

export function within(promise, expectation) {
  const { promise: expiry, reject } = deferred();
  const timer = setTimeout(() => reject(new Error(`Gave up waiting for ${expectation}.`)), PATIENCE_MS);
  return Promise.race([promise, expiry]).finally(() => clearTimeout(timer));
}

/** Asks until `read` gives something, for what offers no event to wait for. */
export async function eventually(read, expectation) {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    const value = await read();
    if (value) return value;
    await delay(25);
  }
  throw new Error(`Gave up waiting for ${expectation}.`);
}
