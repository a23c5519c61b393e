const OFFSET_BASIS = 0x811c9dc5;
const PRIME = 0x01000193;

/** FNV-1a, of 32 bits. With an earlier result as `hash`, it goes on from there. Stored data depends on it. */
export function fnv1a(text: string, hash = OFFSET_BASIS): number {
  for (const byte of new TextEncoder().encode(text)) hash = Math.imul(hash ^ byte, PRIME);
  return hash >>> 0;
}
