import { type Signal, signal } from "@preact/signals";
import { problem } from "./problem";

interface Options<Value> {
  /** Shows what a stored value must look like, where the initial one does not. */
  example?: Value;
  area?: "localStorage" | "sessionStorage";
}

const NOT_STORED = {
  title: "A change could not be stored",
  advice: "It lasts until you reload. Free some space, or allow this site to store data.",
};

/** A signal that is kept in the browser's storage. In `localStorage`, it follows other tabs. */
export function persisted<Value>(
  name: string,
  initial: Value,
  { example = initial, area = "localStorage" }: Options<Value> = {},
): Signal<Value> {
  const key = `agentfold.${name}`;

  function read(): Value {
    try {
      return repair(JSON.parse(window[area].getItem(key) ?? "null"), initial, example) as Value;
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

/** Keeps the fields and items that fit, so that one stale setting does not cost a user their tools. */
function repair(stored: unknown, initial: unknown, example: unknown): unknown {
  if (Array.isArray(stored) && Array.isArray(example)) return stored.filter((item) => fits(item, example[0]));
  if (isRecord(stored) && isRecord(initial) && isRecord(example)) {
    const names = Object.keys(initial);
    return Object.fromEntries(
      names.map((name) => [name, repair(stored[name], initial[name], example[name])]),
    );
  }
  return fits(stored, example) ? stored : initial;
}

/** Whether `value` has the example's fields, with their types. */
function fits(value: unknown, example: unknown): boolean {
  if (Array.isArray(example)) return Array.isArray(value) && value.every((item) => fits(item, example[0]));
  if (!isRecord(example)) return typeof value === typeof example;
  return isRecord(value) && Object.keys(example).every((name) => fits(value[name], example[name]));
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
