import { type Signal, signal } from "@preact/signals";

/** A signal that is kept in `localStorage`, and follows other tabs. */
export function persisted<Value>(name: string, initial: Value): Signal<Value> {
  const key = `agentfold.${name}`;
  const read = (): Value => JSON.parse(localStorage.getItem(key) ?? "null") ?? initial;
  const state = signal(read());
  let stored = state.value;
  state.subscribe((value) => {
    if (value !== stored) localStorage.setItem(key, JSON.stringify(value));
    stored = value;
  });
  addEventListener("storage", (event) => {
    if (event.key !== key) return;
    stored = read();
    state.value = stored;
  });
  return state;
}
