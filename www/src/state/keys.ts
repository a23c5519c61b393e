// API keys, by model id. One is in memory alone unless its owner chose to keep it.

import { signal } from "@preact/signals";
import { persisted } from "./persisted";

const kept = persisted<[string, string][]>("keys", [], { example: [["id", "key"]] });
const typed = signal(new Map<string, string>());

export function keyOf(id: string): string {
  return typed.value.get(id) ?? new Map(kept.value).get(id) ?? "";
}

export function isKept(id: string): boolean {
  return new Map(kept.value).has(id);
}

export function setKey(id: string, key: string, keep = isKept(id)): void {
  typed.value = new Map(typed.value).set(id, key);
  const others = kept.value.filter(([other]) => other !== id);
  kept.value = keep ? [...others, [id, key]] : others;
}
