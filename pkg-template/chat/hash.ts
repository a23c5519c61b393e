/** FNV-1a, to name a thing by its content. Unlike `fnv1a` it reads code units, and so does not copy a large file. */
export function hash(text: string): string {
  let value = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) {
    value = Math.imul(value ^ text.charCodeAt(index), 0x01000193);
  }
  return (value >>> 0).toString(36);
}
