// Checks the values that callers pass to a sub-path, and gives each in one form. Every message names the value by its path.

import { isObject } from "./bridge/encode.js";
import { AgentError, type ErrorCode } from "./errors.js";

/** Throws if `value` is wrong. A check of something optional gives `undefined` for `undefined`. */
export type Check<Value> = (value: unknown, path: string) => Value;

export type CheckedFields<Checks> = {
  [Name in keyof Checks]: Checks[Name] extends Check<infer Value> ? Value : never;
};

export function mustBe(path: string, expected: string): never {
  throw new AgentError("invalid_input", `${path} must be ${expected}`);
}

/** An unknown field is refused, since a mistyped `scopes` would otherwise leave data unlabelled. */
export function checkFields<Checks extends Record<string, Check<unknown>>>(
  value: unknown,
  path: string,
  checks: Checks,
): CheckedFields<Checks> {
  if (!isObject(value)) mustBe(path, "an object");
  const names = Object.keys(checks);
  const unknown = Object.keys(value).find((name) => !names.includes(name) && value[name] !== undefined);
  if (unknown !== undefined) {
    throw new AgentError("invalid_input", `${path} has no field "${unknown}". It has ${names.join(", ")}`);
  }
  const checked: Record<string, unknown> = {};
  for (const name of names) checked[name] = checks[name]?.(value[name], `${path}.${name}`);
  return checked as CheckedFields<Checks>;
}

/** Gives the refusals of `check` another code, for values that are not a caller's input. */
export function refusingAs<Result>(code: ErrorCode, check: () => Result): Result {
  try {
    return check();
  } catch (error) {
    throw error instanceof AgentError ? new AgentError(code, error.message) : error;
  }
}

/** `null` counts as absent too, as it is what JSON and databases give. */
export function optional<Value>(check: Check<Value>): Check<Value | undefined> {
  return (value, path) => (value == null ? undefined : check(value, path));
}

export function listOf<Value>(check: Check<Value>): Check<Value[]> {
  return (value, path) => {
    if (!Array.isArray(value)) mustBe(path, "an array");
    return Array.from(value, (item, index) => check(item, `${path}[${index}]`));
  };
}

export const anything: Check<unknown> = (value) => value;

export const anyString: Check<string> = (value, path) =>
  typeof value === "string" ? value : mustBe(path, "a string");

export const filledString: Check<string> = (value, path) =>
  typeof value === "string" && /\S/.test(value) ? value : mustBe(path, "a string that is not blank");

export const flag: Check<boolean> = (value, path) =>
  typeof value === "boolean" ? value : mustBe(path, "true or false");

export const count: Check<number> = (value, path) =>
  Number.isInteger(value) && (value as number) > 0
    ? (value as number)
    : mustBe(path, "a whole number above 0");

export const countOrInfinity: Check<number> = (value, path) =>
  value === Infinity ? value : count(value, path);

export function oneOf<const Value extends string>(values: readonly Value[]): Check<Value> {
  return (value, path) => values.find((it) => it === value) ?? mustBe(path, `one of: ${values.join(", ")}`);
}
