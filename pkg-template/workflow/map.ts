// The options of `map`, which a definition's `map` step shares.

import { countOrInfinity, oneOf, optional } from "../checks.js";
import type { ErrorCode } from "../errors.js";

const DEFAULT_CONCURRENCY = 4;

/** The options of `map`. */
export interface MapOptions {
  /** How many items are at work at once. It can be `Infinity`. Default: 4. */
  concurrency?: number | undefined;
  /**
   * With `"fail"`, an item that fails aborts the others and fails the workflow. With `"collect"`, each output is an
   * `ItemResult`. Default: `"fail"`.
   */
  onError?: "fail" | "collect" | undefined;
}

/** What `map` gives for one item, with `onError: "collect"`. */
export type ItemResult<Value = unknown> =
  { ok: true; value: Value } | { ok: false; error: { code: ErrorCode; message: string } };

export const MAP_OPTIONS = {
  concurrency: optional(countOrInfinity),
  onError: optional(oneOf(["fail", "collect"] as const)),
};

export function mapSpec(step: unknown, { concurrency = DEFAULT_CONCURRENCY, onError }: MapOptions): object {
  return { map: step, concurrency, collects: onError === "collect" };
}
