/** `index`, or the one before it if a cut at `index` would split a surrogate pair. */
export function outsidePair(text: string, index: number): number {
  const splitsPair = (text.codePointAt(index - 1) ?? 0) > 0xffff;
  return splitsPair ? index - 1 : index;
}

/** The first `length` characters and an ellipsis, or the whole text if it is no longer. */
export function cut(text: string, length: number): string {
  if (text.length <= length) return text;
  const end = Math.max(Math.floor(length), 0);
  return `${text.slice(0, outsidePair(text, end))}…`;
}
