// The checks that only memories need, beside those that all sub-paths share.

import { isObject } from "../bridge/encode.js";
import { type Check, filledString, listOf, mustBe } from "../checks.js";
import type { Conditions } from "./backend.js";
import type { WhereValue } from "./types.js";

export * from "../checks.js";

/** pgvector holds no more. */
const MOST_DIMENSIONS = 16_000;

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
