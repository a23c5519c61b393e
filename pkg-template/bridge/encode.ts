// Turns what callers pass into JSON for the core, which then checks it.

import { AgentError, type ErrorCode } from "../errors.js";
import { core, enter } from "./core.js";

/** What the core may refer to by index: functions, thrown values and originals that JSON cannot carry. */
export type Table = unknown[];

/** The options for which `Infinity` means no limit. */
const LIMIT_KEY =
  /^(maxSteps|attempts|tokens|cost|concurrency|requestsPerMinute|atTokens|maxResultChars|.*Ms)$/;

/**
 * Anything that JSON would silently drop or change is refused, by its path from `name`. Functions are allowed
 * only with a `table`, to which they are added.
 */
export function encode(value: unknown, code: ErrorCode, table?: Table, name = ""): string {
  function replace(this: Record<string, unknown>, key: string, converted: unknown): unknown {
    // `converted` has been through `toJSON`, which a Node Buffer has.
    const original = this[key];
    const refuse = (what: string) => {
      const path = `${name}${pathTo(this, value) ?? ""}${key && "."}${key}`.replace(/^\./, "");
      throw new AgentError(code, `${path || "the value"} cannot be ${what}`);
    };
    if (key && isLibrarySchema(original))
      refuse("a Standard Schema within JSON: wrap all of it, as z.object does");
    switch (typeof converted) {
      case "object":
        return convertObject(original, converted, refuse);
      case "number":
        if (Number.isFinite(converted)) return converted;
        return converted > 0 && table && LIMIT_KEY.test(key)
          ? Number.MAX_SAFE_INTEGER
          : refuse(String(converted));
      case "function":
        return table ? { $function: table.push(converted) - 1 } : refuse("a function");
      case "bigint":
      case "symbol":
        return refuse(`a ${typeof converted}`);
      default:
        return converted;
    }
  }

  try {
    return JSON.stringify(value, replace) ?? "null";
  } catch (cause) {
    if (cause instanceof AgentError) throw cause;
    const message = `${name || "a value"} cannot be turned into JSON: ${cause}`;
    // Too deep for the stack, or too long for a string.
    throw new AgentError(cause instanceof RangeError ? "limit_exceeded" : code, message, { cause });
  }
}

function convertObject(original: unknown, converted: unknown, refuse: (what: string) => never): unknown {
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
      return refuse(`a ${kind}`);
    default:
      return converted;
  }
}

/** Searched for only once something is refused, so that encoding keeps no paths. */
function pathTo(target: object, within: unknown, seen = new Set<unknown>()): string | undefined {
  if (within === target) return "";
  if (typeof within !== "object" || within === null || ArrayBuffer.isView(within) || seen.has(within)) return;
  seen.add(within);
  for (const [key, member] of Object.entries(within)) {
    const rest = pathTo(target, member, seen);
    if (rest !== undefined) return `${Array.isArray(within) ? `[${key}]` : `.${key}`}${rest}`;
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

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
