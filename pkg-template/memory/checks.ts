// Checks the values that callers pass, and gives each in one form. Every message names the value by its path.

import { isObject } from "../bridge/encode.js";
import { AgentError, type ErrorCode } from "../errors.js";
import type { Conditions } from "./backend.js";
import type { WhereValue } from "./types.js";

/** pgvector holds no more. */
const MOST_DIMENSIONS = 16_000;

/** Throws if `value` is wrong. A check of something optional gives `undefined` for `undefined`. */
export type Check<Value> = (value: unknown, path: string) => Value;

type Checked<Checks> = { [Name in keyof Checks]: Checks[Name] extends Check<infer Value> ? Value : never };

export function mustBe(path: string, expected: string): never {
  throw new AgentError("invalid_input", `${path} must be ${expected}`);
}

/** An unknown field is refused, since a mistyped `scopes` would otherwise leave data unlabelled. */
export function checkFields<Checks extends Record<string, Check<unknown>>>(
  value: unknown,
  path: string,
  checks: Checks,
): Checked<Checks> {
  if (!isObject(value)) mustBe(path, "an object");
  const names = Object.keys(checks);
  const unknown = Object.keys(value).find((name) => !names.includes(name) && value[name] !== undefined);
  if (unknown !== undefined) {
    throw new AgentError("invalid_input", `${path} has no field "${unknown}". It has ${names.join(", ")}`);
  }
  const checked: Record<string, unknown> = {};
  for (const name of names) checked[name] = checks[name]?.(value[name], `${path}.${name}`);
  return checked as Checked<Checks>;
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

export const cosine: Check<number> = (value, path) =>
  typeof value === "number" && Math.abs(value) <= 1 ? value : mustBe(path, "a number from -1 to 1");

export const abortSignal: Check<AbortSignal> = (value, path) =>
  typeof Object(value).throwIfAborted === "function"
    ? (value as AbortSignal)
    : mustBe(path, "an AbortSignal");

/** They are trimmed, as the core trims those of a model. */
export const labels: Check<string[]> = (value, path) => {
  const given = typeof value === "string" ? [filledString(value, path)] : listOf(filledString)(value, path);
  return [...new Set(given.map((label) => label.trim()))];
};

/** Gives a copy. */
export const vector: Check<Float32Array> = (value, path) => {
  const isTyped = ArrayBuffer.isView(value) && "length" in value;
  const isNumbers = isTyped || (Array.isArray(value) && value.every((item) => typeof item === "number"));
  const floats = new Float32Array(isNumbers ? (value as number[]) : []);
  if (floats.length === 0 || floats.length > MOST_DIMENSIONS || !floats.every(Number.isFinite)) {
    mustBe(path, `an array of 1 to ${MOST_DIMENSIONS} finite numbers`);
  }
  return floats;
};

/** `undefined` is refused as a value: a filter by a missing user id must not match everyone. */
export const conditions: Check<Conditions> = (value, path) => {
  if (!isObject(value) || Symbol.iterator in value) mustBe(path, "an object");
  return Object.entries(value).map(([key, wanted]) => {
    const values: unknown[] = Array.isArray(wanted) ? [...wanted] : [wanted];
    if (!values.every(isWhereValue)) {
      mustBe(`${path}.${key}`, "a string, a number, a boolean or null, or an array of those");
    }
    return [key, values];
  });
};

export function isWhereValue(value: unknown): value is WhereValue {
  return value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
}
