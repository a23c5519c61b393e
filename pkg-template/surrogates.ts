/** `index`, or the one before it if a cut at `index` would split a surrogate pair. */
export function outsidePair(text: string, index: number): number {
  const splitsPair = (text.codePointAt(index - 1) ?? 0) > 0xffff;
  return splitsPair ? index - 1 : index;
}
