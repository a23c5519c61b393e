// MCP allows names that model providers refuse: they may hold dots, and be twice as long.

import { fnv1a } from "../hash.js";

const MAX_LENGTH = 64;

/**
 * Gives a function from each of `names` to a legal name that no other has. A legal name is kept. The outcome
 * does not depend on the order of the list, since stored conversations refer to it.
 */
export function legalNamer(names: string[]): (name: string) => string {
  const claims = new Map<string, number>();
  for (const plain of names.map(sanitize)) claims.set(plain, (claims.get(plain) ?? 0) + 1);

  const taken = new Set(claims.keys());
  const hashed = new Map<string, string>();
  for (const name of [...names].sort()) {
    const plain = sanitize(name);
    const ownsPlain = plain === name || claims.get(plain) === 1;
    if (ownsPlain && plain.length <= MAX_LENGTH) continue;
    let candidate = withHash(plain, name);
    while (taken.has(candidate)) candidate = withHash(plain, candidate);
    taken.add(candidate);
    hashed.set(name, candidate);
  }
  return (name) => hashed.get(name) ?? sanitize(name);
}

function sanitize(name: string): string {
  const plain = name.replace(/[^\w-]/gu, "_");
  return /^[a-z_]/i.test(plain) ? plain : `_${plain}`;
}

function withHash(plain: string, source: string): string {
  const suffix = `_${fnv1a(source).toString(16).padStart(8, "0")}`;
  return plain.slice(0, MAX_LENGTH - suffix.length) + suffix;
}
