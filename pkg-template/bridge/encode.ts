// Turns what callers pass into JSON for the core, which then checks it.

import { AgentError, type ErrorCode } from "../errors.js";
import { core, enter } from "./core.js";

/** What the core may refer to by index: functions, thrown values and originals that JSON cannot carry. */
export type Table = unknown[];

/** The options for which `Infinity` means no limit. */
const LIMIT_KEY =
  /^(maxSteps|attempts|tokens|cost|concurrency|requestsPerMinute|atTokens|maxResultChars|.*Ms)$/;

/**
 * Anything that JSON would silently drop or change is refused. Functions are allowed only with a `table`,
 * to which they are added.
 */
export function encode(value: unknown, code: ErrorCode, table?: Table): string {
  function replace(this: Record<string, unknown>, key: string, converted: unknown): unknown {
    if (key && isLibrarySchema(this[key])) {
      throw unusable(
        key,
        "a Standard Schema within plain JSON: make the whole one schema, as z.object does",
        code,
      );
    }
    switch (typeof converted) {
      case "object":
        // `converted` has been through `toJSON`, which a Node Buffer has.
        return convertObject(this[key], converted, key, code);
      case "number":
        if (Number.isFinite(converted)) return converted;
        if (converted > 0 && table && LIMIT_KEY.test(key)) return Number.MAX_SAFE_INTEGER;
        throw unusable(key, String(converted), code);
      case "function":
        if (table) return { $function: table.push(converted) - 1 };
        throw unusable(key, "a function", code);
      case "bigint":
      case "symbol":
        throw unusable(key, `a ${typeof converted}`, code);
      default:
        return converted;
    }
  }

  try {
    return JSON.stringify(value, replace) ?? "null";
  } catch (cause) {
    if (cause instanceof AgentError) throw cause;
    throw new AgentError(code, `a value cannot be turned into JSON: ${cause}`, { cause });
  }
}

function convertObject(original: unknown, converted: unknown, key: string, code: ErrorCode): unknown {
  const kind = Object.prototype.toString.call(original).slice("[object ".length, -1);
  switch (kind) {
    case "Uint8Array":
      return toBase64(original as Uint8Array);
    case "ArrayBuffer":
      return toBase64(new Uint8Array(original as ArrayBuffer));
    case "Headers":
      return Object.fromEntries(original as Headers);
    case "Blob":
    case "File":
    case "Map":
    case "Promise":
    case "RegExp":
    case "Set":
      throw unusable(key, `a ${kind}`, code);
    default:
      return converted;
  }
}

/** What zod makes of a schema for others has `~standard` too, but is plain JSON Schema. */
function isLibrarySchema(value: unknown): boolean {
  const canHaveKeys = typeof value === "function" || isObject(value);
  return canHaveKeys && "~standard" in value && !("$schema" in value);
}

/** A copy at every depth that keeps functions, so that changing the original later changes nothing. */
export function copy<Options>(options: Options): Options {
  const table: Table = [];
  return JSON.parse(
    encode(options, "invalid_config", table),
    (_key, value) => table[value?.$function] ?? value,
  );
}

export function toBase64(bytes: Uint8Array): string {
  return enter(core(), (instance) => instance.toBase64(bytes));
}

function unusable(key: string, what: string, code: ErrorCode): AgentError {
  return new AgentError(code, `${key || "the value"} cannot be ${what}`);
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
