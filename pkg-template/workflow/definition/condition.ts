// Conditions: comparisons of templates, joined by `all`, `any` and `not`.

import { isObject } from "../../bridge/encode.js";
import { anything, checkFields, mustBe, oneOf } from "../../checks.js";
import { canonicalJson } from "./canonical.js";
import { atLeastOne, failOnData, quote, refuse } from "./faults.js";
import { hasPlaceholder, type Roots, readTemplate } from "./template.js";

type Test = (roots: Roots) => boolean;

type Compare = (left: unknown, right: unknown, path: string) => boolean;

const COMPARISONS = {
  equals: isEqual,
  notEquals: (left, right) => !isEqual(left, right),
  greaterThan: (left, right, path) => order(left, right, path) > 0,
  atLeast: (left, right, path) => order(left, right, path) >= 0,
  lessThan: (left, right, path) => order(left, right, path) < 0,
  atMost: (left, right, path) => order(left, right, path) <= 0,
  contains,
} satisfies Record<string, Compare>;

const ORDERINGS = ["greaterThan", "atLeast", "lessThan", "atMost"];

export const COMPARISON_NAMES = Object.keys(COMPARISONS) as (keyof typeof COMPARISONS)[];
export const EMPTINESS_NAMES = ["isEmpty", "isNotEmpty"] as const;

export function readCondition(condition: unknown, path: string, roots: string[]): Test {
  if (!isObject(condition)) mustBe(path, "a condition, such as { left, op, right }");
  const read = (inner: unknown, innerPath: string) => readCondition(inner, innerPath, roots);
  if ("not" in condition) {
    const { not } = checkFields(condition, path, { not: read });
    return (values) => !not(values);
  }
  for (const key of ["all", "any"]) {
    if (!(key in condition)) continue;
    const tests = checkFields(condition, path, { [key]: atLeastOne("condition", read) })[key] ?? [];
    if (key === "all") return (values) => tests.every((test) => test(values));
    return (values) => tests.some((test) => test(values));
  }
  return readComparison(condition, path, roots);
}

function readComparison(comparison: object, path: string, roots: string[]): Test {
  const checks = { left: anything, op: oneOf([...COMPARISON_NAMES, ...EMPTINESS_NAMES]), right: anything };
  const { left, op, right } = checkFields(comparison, path, checks);
  if (left === undefined || !hasPlaceholder([left, right])) {
    refuse(`${path}.left`, `must read a value, as "{{${roots[0]}.score}}" does`);
  }
  if (op === "isEmpty" || op === "isNotEmpty") {
    if (right != null) refuse(`${path}.right`, `has no use with ${op}`);
    const value = readTemplate(left, `${path}.left`, roots, true);
    return (values) => isEmpty(value(values)) === (op === "isEmpty");
  }
  if (right === undefined) refuse(`${path}.right`, "is missing");
  for (const [side, value] of Object.entries({ left, right })) {
    const canBeOrdered = typeof value === "number" || typeof value === "string";
    if (ORDERINGS.includes(op) && !canBeOrdered) mustBe(`${path}.${side}`, `a number or a text, for ${op}`);
  }
  const leftValue = readTemplate(left, `${path}.left`, roots);
  const rightValue = readTemplate(right, `${path}.right`, roots);
  return (values) => COMPARISONS[op](leftValue(values) ?? null, rightValue(values) ?? null, path);
}

/** A model often ends its text with a line break. */
function isEqual(left: unknown, right: unknown): boolean {
  if (typeof left === "string" && typeof right === "string") return left.trim() === right.trim();
  return canonicalJson(left) === canonicalJson(right);
}

/** `NaN` if either is `null`, so that no comparison holds. */
function order(left: unknown, right: unknown, path: string): number {
  if (left === null || right === null) return Number.NaN;
  if (typeof left === "number" && typeof right === "number") return left - right;
  if (typeof left === "string" && typeof right === "string")
    return Number(left > right) - Number(left < right);
  return failOnData(path, `needs two numbers or two texts, but has ${quote(left)} and ${quote(right)}`);
}

function contains(left: unknown, right: unknown, path: string): boolean {
  if (Array.isArray(left)) return left.some((item) => isEqual(item, right));
  if (left === null || right === null) return false;
  if (typeof left === "string" && typeof right === "string") return left.includes(right);
  return failOnData(path, `needs a list or two texts, but has ${quote(left)} and ${quote(right)}`);
}

function isEmpty(value: unknown): boolean {
  if (typeof value === "string") return value.trim() === "";
  return value == null || (typeof value === "object" && Object.keys(value).length === 0);
}
