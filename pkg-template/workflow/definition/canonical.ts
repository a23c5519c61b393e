import { isObject } from "../../bridge/encode.js";
import { fnv1a } from "../../hash.js";

/** The same text whatever the order of the keys, which a database may change. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson)}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`)}}`;
}

/** 64 bits, in hex. Paused runs have stored it, so it can never be made in another way. */
export function fingerprintOf(definition: unknown): string {
  const text = canonicalJson(definition);
  const first = fnv1a(text);
  return [first, fnv1a(text, first)].map((half) => half.toString(16).padStart(8, "0")).join("");
}
