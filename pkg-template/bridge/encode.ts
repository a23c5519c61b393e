// Turns what callers pass into JSON for the core, which then checks it.

import { AgentError, type ErrorCode } from "../errors.js";
import { isAiSdkSchema } from "./ai-sdk-schema.js";
import { Definition, Table } from "./table.js";
import { type Conversions, type Path, writeJson } from "./write-json.js";

/** The options for which `Infinity` means no limit. */
const LIMIT_KEY =
  /^(maxSteps|attempts|tokens|cost|concurrency|requestsPerMinute|atTokens|maxResultChars|.*Ms)$/;

/** The core's limit for what one of the caller's functions gives back. */
export const LARGEST_REPLY_MB = 64;
/** No engine has much longer strings. */
const LARGEST_INPUT_MB = 500;

/** JSON would make an empty object of each of these. */
const OPAQUE_KINDS = new Set([
  "AsyncGenerator",
  "Blob",
  "File",
  "Generator",
  "Map",
  "Promise",
  "RegExp",
  "Set",
]);

/**
 * Anything that JSON would silently drop or change is refused, by its path from `name`. Functions are allowed
 * only with a `table`, to which they are added.
 */
export function encode(value: unknown, code: ErrorCode, table?: Table, name = ""): string {
  return encodeWithin(LARGEST_INPUT_MB, value, code, table, name);
}

/** Encodes options once, for any number of runs. Changing them later changes nothing. */
export function define(options: unknown): Definition {
  return new Definition((table) => encode(options, "invalid_config", table));
}

/** As `encode`, with `limit_exceeded` past `mostMb`. */
export function encodeWithin(
  mostMb: number,
  value: unknown,
  code: ErrorCode,
  table?: Table,
  name = "",
): string {
  try {
    return writeJson(value, new StrictConversions(code, table, name), mostMb);
  } catch (cause) {
    if (cause instanceof AgentError) throw cause;
    const message = `${name || "a value"} cannot be turned into JSON: ${cause}`;
    throw new AgentError(cause instanceof RangeError ? "limit_exceeded" : code, message, { cause });
  }
}

class StrictConversions implements Conversions {
  readonly #code: ErrorCode;
  readonly #table: Table | undefined;
  readonly #name: string;

  constructor(code: ErrorCode, table: Table | undefined, name: string) {
    this.#code = code;
    this.#table = table;
    this.#name = name;
  }

  convert(value: unknown, original: unknown, path: Path): unknown {
    if (path.length > 0 && isLibrarySchema(original)) {
      this.#refuse(path, "a Standard Schema within JSON: wrap all of it, as z.object does");
    }
    const table = this.#table;
    switch (typeof value) {
      case "object":
        return value && this.#convertObject(value, original, path);
      case "number": {
        if (Number.isFinite(value)) return value;
        const isNoLimit = value > 0 && table && LIMIT_KEY.test(String(path.at(-1)));
        return isNoLimit ? Number.MAX_SAFE_INTEGER : this.#refuse(path, String(value));
      }
      case "function":
        return table ? table.addFunction(value) : this.#refuse(path, "a function");
      case "bigint":
      case "symbol":
        return this.#refuse(path, `a ${typeof value}`);
      default:
        return value;
    }
  }

  circular(path: Path): never {
    this.#refuse(path, "a circular reference");
  }

  #convertObject(value: object, original: unknown, path: Path): unknown {
    if (value instanceof Definition && this.#table) return this.#table.addDefinition(value);
    const kind = Object.prototype.toString.call(original).slice("[object ".length, -1);
    if (kind === "Headers") return Object.fromEntries(original as Headers);
    if (OPAQUE_KINDS.has(kind)) this.#refuse(path, `${kind.startsWith("A") ? "an" : "a"} ${kind}`);
    if (isProgram(value))
      this.#refuse(path, "an agent or a workflow: make it a step, or give its run's output");
    return value;
  }

  #refuse(path: Path, what: string): never {
    const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`));
    const place = `${this.#name}${steps.join("")}`.replace(/^\./, "");
    throw new AgentError(this.#code, `${place || "the value"} cannot be ${what}`);
  }
}

/** An agent or a workflow. */
export function isProgram(value: object): boolean {
  return typeof (value as { $spec?: unknown }).$spec === "function";
}

/** What zod makes of a schema for others has `~standard` too, but is plain JSON Schema. */
function isLibrarySchema(value: unknown): boolean {
  const canHaveKeys = typeof value === "function" || isObject(value);
  return isAiSdkSchema(value) || (canHaveKeys && "~standard" in value && !("$schema" in value));
}

/** A copy at every depth that keeps functions, so that changing the original later changes nothing. */
export function copy<Options>(options: Options): Options {
  const table = new Table();
  return JSON.parse(
    encode(options, "invalid_config", table),
    (_key, value) => table.get(value?.$function) ?? value,
  );
}

/** An object whose members have not been checked. */
export type Fields = Record<string, unknown>;

export function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
