// `JSON.stringify` with a bound on its time and memory.
//
// A replacer could not do this: it runs after a Buffer's `toJSON`, which makes an array of every byte, and it visits
// a shared object once for each way to it. So the value is first copied to plain data and measured. The copy shares
// the large objects that the value shares.

import { toBase64 } from "../base64.js";

export type Path = readonly (string | number)[];

/** What to do with the values that JSON has no form for. Both may throw to refuse one. */
export interface Conversions {
  /** Gives what to write for anything but a string or bytes. `value` is `original` after its `toJSON`. */
  convert(value: unknown, original: unknown, path: Path): unknown;
  /** Gives what to write for an object of a cycle that is met again. */
  circular(path: Path): unknown;
}

/** The core takes 128 levels, and says so. This only keeps the stack from overflowing first. */
const MOST_LEVELS = 500;
/** Objects in a cycle look different from each way in, and the number of ways can grow exponentially. */
const MOST_REPEATED_MEMBERS = 250_000;
/** Getters and `toJSON` can make new objects without end, and each takes far more memory than its JSON. */
const MOST_OBJECTS_PER_MB = 31_250;
/** A smaller object is copied again, since remembering every object would cost more. */
const FEWEST_SHARED_MEMBERS = 64;
/** As in `"0":0,`. */
const SHORTEST_MEMBER = 6;

/** An object whose copy holds only where it was made, or a copy to share. */
type Visit = "circular" | { copy: unknown; size: number };

/** How often an object of a cycle is written. */
type Repetition = "for each way to it" | "once";

class TooManyRepeats extends Error {}

/** Bytes become base64. Throws a `RangeError` for what is too large or too deep. */
export function writeJson(value: unknown, conversions: Conversions, mostMb: number): string {
  const json = JSON.stringify(copyWithin(value, conversions, mostMb)) ?? "null";
  checkSize(json.length, mostMb);
  return json;
}

function copyWithin(value: unknown, conversions: Conversions, mostMb: number): unknown {
  try {
    return new Copier(conversions, mostMb, "for each way to it").copy(value);
  } catch (thrown) {
    if (!(thrown instanceof TooManyRepeats)) throw thrown;
    return new Copier(conversions, mostMb, "once").copy(value);
  }
}

class Copier {
  readonly #conversions: Conversions;
  readonly #mostMb: number;
  readonly #repetition: Repetition;
  readonly #path: (string | number)[] = [];
  readonly #ancestors: object[] = [];
  readonly #visits = new Map<unknown, Visit>();
  /** The least number of characters that the JSON so far can have. */
  #size = 0;
  #cycles = 0;
  #objects = 0;
  #members = 0;
  #repeatedMembers = 0;

  constructor(conversions: Conversions, mostMb: number, repetition: Repetition) {
    this.#conversions = conversions;
    this.#mostMb = mostMb;
    this.#repetition = repetition;
  }

  copy(original: unknown): unknown {
    if (typeof original === "string") return this.#leaf(original);
    if (typeof original !== "object" || original === null) return this.#copyConverted(original, false);

    const earlier = this.#visits.get(original);
    if (typeof earlier === "object") {
      this.#grow(earlier.size);
      return earlier.copy;
    }
    if (this.#ancestors.includes(original) || (earlier === "circular" && this.#repetition === "once")) {
      this.#cycles++;
      return this.#leaf(this.#conversions.circular(this.#path));
    }
    const size = this.#size;
    const cycles = this.#cycles;
    const members = this.#members;
    this.#ancestors.push(original);
    const bytes = bytesOf(original);
    const copy = bytes ? this.#base64(bytes) : this.#copyConverted(original, earlier === "circular");
    this.#ancestors.pop();
    if (this.#cycles > cycles) {
      this.#visits.set(original, "circular");
    } else if (this.#members - members >= FEWEST_SHARED_MEMBERS) {
      this.#visits.set(original, { copy, size: this.#size - size });
    }
    return copy;
  }

  #copyConverted(original: unknown, isRepeat: boolean): unknown {
    const toJSON = (original as { toJSON?: unknown } | null | undefined)?.toJSON;
    const own =
      typeof toJSON === "function" ? toJSON.call(original, String(this.#path.at(-1) ?? "")) : original;
    const value = this.#conversions.convert(own, original, this.#path);
    if (!hasMembers(value)) return this.#leaf(value);

    if (this.#path.length > MOST_LEVELS) throw new RangeError("it nests more than 128 levels deep");
    return Array.isArray(value) ? this.#copyItems(value, isRepeat) : this.#copyMembers(value, isRepeat);
  }

  #copyItems(items: unknown[], isRepeat: boolean): unknown[] {
    const { length } = items;
    this.#enter(length, isRepeat);
    this.#grow(length + 1);
    const copy: unknown[] = [];
    for (let index = 0; index < length; index++)
      copy.push(this.#copyAt(index, items[index]) ?? this.#leaf(null));
    return copy;
  }

  #copyMembers(members: Record<string, unknown>, isRepeat: boolean): object {
    // Its keys alone could fill the memory.
    if (ArrayBuffer.isView(members)) checkSize(Number(members.length) * SHORTEST_MEMBER, this.#mostMb);
    const keys = Object.keys(members);
    this.#enter(keys.length, isRepeat);
    this.#grow(1);
    // Under any other prototype, assigning to this key would set that.
    const copy = keys.includes("__proto__") ? Object.create(null) : {};
    for (const key of keys) {
      const member = this.#copyAt(key, members[key]);
      if (member === undefined) continue;
      this.#grow(key.length + '"":,'.length);
      copy[key] = member;
    }
    return copy;
  }

  #copyAt(key: string | number, member: unknown): unknown {
    this.#path.push(key);
    const copy = this.copy(member);
    this.#path.pop();
    return copy;
  }

  #enter(members: number, isRepeat: boolean): void {
    this.#members += members;
    if (isRepeat) this.#repeatedMembers += members;
    if (this.#repeatedMembers > MOST_REPEATED_MEMBERS) throw new TooManyRepeats();

    const mostObjects = this.#mostMb * MOST_OBJECTS_PER_MB;
    if (++this.#objects > mostObjects) {
      throw new RangeError(`it has over ${mostObjects} objects and arrays; ask for less`);
    }
  }

  /** Gives `undefined` for what JSON leaves out. */
  #leaf(value: unknown): unknown {
    if (value === undefined || typeof value === "function" || typeof value === "symbol") return undefined;
    this.#grow(typeof value === "string" ? value.length + '""'.length : 1);
    return value;
  }

  #base64(bytes: Uint8Array): string {
    this.#grow(Math.ceil(bytes.length / 3) * 4);
    return toBase64(bytes);
  }

  #grow(characters: number): void {
    this.#size += characters;
    checkSize(this.#size, this.#mostMb);
  }
}

function checkSize(characters: number, mostMb: number): void {
  if (characters > mostMb * 2 ** 20) throw new RangeError(`it is over ${mostMb} MB; ask for less`);
}

/** By its tag, which holds across realms. Throws if the buffer was transferred. */
function bytesOf(value: object): Uint8Array | undefined {
  const { [Symbol.toStringTag]: tag } = value as Uint8Array | ArrayBuffer;
  if (tag === "ArrayBuffer") return new Uint8Array(value as ArrayBuffer);
  if (tag !== "Uint8Array") return undefined;
  const { buffer, byteOffset, byteLength } = value as Uint8Array;
  return new Uint8Array(buffer, byteOffset, byteLength);
}

/** JSON writes a boxed value, and what `JSON.rawJSON` makes, as the value itself. */
function hasMembers(value: unknown): value is Record<string, unknown> | unknown[] {
  if (typeof value !== "object" || value === null) return false;
  if (value instanceof String || value instanceof Number || value instanceof Boolean) return false;
  return !(JSON as { isRawJSON?(value: object): boolean }).isRawJSON?.(value);
}
