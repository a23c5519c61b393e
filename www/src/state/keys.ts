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

/** A key that is pasted as part of a URL is a key all the same, and must not be saved with the settings. */
export function splitKey(text: string): { baseURL: string; key?: string } {
  const url = URL.parse(text);
  if (!url) return { baseURL: text };
  const names = [...url.searchParams.keys()].filter((name) => /key|token|secret/i.test(name));
  const key = names.map((name) => url.searchParams.get(name)).find(Boolean) ?? (url.password || url.username);
  if (!key) return { baseURL: text };
  for (const name of names) url.searchParams.delete(name);
  Object.assign(url, { username: "", password: "" });
  return { baseURL: url.href, key };
}
