// Keeps the identity of what has not changed, since that is how a UI knows what to leave alone.

export function reuse<Value>(previous: Value | undefined, next: Value): Value {
  return isEqual(previous, next) ? (previous as Value) : next;
}

/** Gives `next`, with the earlier object for each item that is equal to the one in its place. */
export function reuseByIndex<Item>(previous: readonly Item[], next: readonly Item[]): Item[] {
  return next.map((item, index) => reuse(previous[index], item));
}

/** For a short list whose items may have moved. */
export function reuseById<Item extends { id: string }>(
  previous: readonly Item[],
  next: readonly Item[],
): Item[] {
  const known = new Map(previous.map((item) => [item.id, item]));
  return next.map((item) => reuse(known.get(item.id), item));
}

/** For plain data. A member that is `undefined` counts as absent. */
export function isEqual(first: unknown, second: unknown): boolean {
  if (first === second) return true;
  if (!isContainer(first) || !isContainer(second)) return false;
  if (Array.isArray(first) !== Array.isArray(second)) return false;
  if (Object.keys(second).some((key) => first[key] === undefined && second[key] !== undefined)) return false;
  return Object.keys(first).every((key) => isEqual(first[key], second[key]));
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !ArrayBuffer.isView(value);
}
