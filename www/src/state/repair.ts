// Makes a stored value fit the shape that the page expects.

/** Keeps the fields and items that fit, so that one stale setting does not cost a user their tools. */
export function repair(stored: unknown, initial: unknown, example: unknown): unknown {
  if (Array.isArray(stored) && Array.isArray(example)) return stored.filter((item) => fits(item, example[0]));
  if (isRecord(stored) && isRecord(initial) && isRecord(example)) {
    const names = Object.keys(example);
    return Object.fromEntries(
      names.map((name) => [name, repair(stored[name], initial[name], example[name])]),
    );
  }
  return fits(stored, example) ? stored : initial;
}

/** Whether `value` has the example's fields, with their types. */
function fits(value: unknown, example: unknown): boolean {
  if (Array.isArray(example)) return Array.isArray(value) && value.every((item) => fits(item, example[0]));
  if (!isRecord(example)) return typeof value === typeof example;
  return isRecord(value) && Object.keys(example).every((name) => fits(value[name], example[name]));
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
