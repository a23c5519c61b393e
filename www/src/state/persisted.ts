import { type Signal, signal } from "@preact/signals";
import { problem } from "./problem";
import { repair } from "./repair";

interface Options<Value> {
  /** Shows what a stored value must look like, where the initial one does not. */
  example?: unknown;
  /** Takes a value that has the right shape, and what it was read from. */
  upgrade?(value: Value, stored: unknown): Value;
  area?: "localStorage" | "sessionStorage";
}

export const NOT_STORED = {
  title: "A change could not be stored",
  advice: "It lasts until you reload. Free some space, or allow this site to store data.",
};

/** A signal that is kept in the browser's storage. In `localStorage`, it follows other tabs. */
export function persisted<Value>(
  name: string,
  initial: Value,
  { example = initial, upgrade = (value) => value, area = "localStorage" }: Options<Value> = {},
): Signal<Value> {
  const key = `agentfold.${name}`;

  function read(): Value {
    try {
      const stored: unknown = JSON.parse(window[area].getItem(key) ?? "null");
      return upgrade(repair(stored, initial, example) as Value, stored);
    } catch {
      // Damaged or forbidden storage must not leave the page blank.
      return initial;
    }
  }

  function write(value: Value): void {
    try {
      window[area].setItem(key, JSON.stringify(value));
    } catch (error) {
      problem.value = { ...NOT_STORED, detail: (error as Error).message };
    }
  }

  const state = signal(read());
  let stored = state.value;
  state.subscribe((value) => {
    if (value !== stored) write(value);
    stored = value;
  });
  addEventListener("storage", (event) => {
    if (event.key !== key) return;
    stored = read();
    state.value = stored;
  });
  return state;
}
