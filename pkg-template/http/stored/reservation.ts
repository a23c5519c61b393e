// Refuses a request that would not fit in memory. Otherwise the core would trap, and end every run in the process.

import { NoRoomError } from "../failures.js";

const MB = 2 ** 20;
const BASE64_GROWTH = 4 / 3;
const WASM_PAGE = 2 ** 16;
/** What the program needs with no request. */
const BASE = 28 * MB;
/** A Worker is ended at this, whatever its WebAssembly memory could grow to. */
const WORKER_LIMIT = 128 * MB;
/** A request below this is let in however full the memory is. */
const SMALL = MB;
/** workerd can drop a request without running its clean-up. */
const LAPSE_MS = 120_000;

const reservations = new Set<Reservation>();
let knownToFit = globalThis.navigator?.userAgent === "Cloudflare-Workers" ? WORKER_LIMIT : 48 * MB;
let knownNotToFit = knownToFit === WORKER_LIMIT ? WORKER_LIMIT + 1 : Number.POSITIVE_INFINITY;

/** The memory that one request is expected to take, in WebAssembly and in JavaScript together. */
export class Reservation {
  #bytes = 0;
  readonly #lapsesAt = Date.now() + LAPSE_MS;

  /** Whether it is over half of all there is. */
  get isLarge(): boolean {
    return !fits(2 * this.#bytes);
  }

  /** Throws `limit_exceeded` if that many bytes do not fit beside those of other requests. */
  resize(bytes: number): void {
    this.#bytes = bytes;
    if (bytes < SMALL) return;
    reservations.add(this);
    let total = 0;
    for (const reservation of reservations) {
      if (reservation.#lapsesAt < Date.now()) reservation.release();
      else total += reservation.#bytes;
    }
    if (fits(total)) return;
    this.release();
    const advice = fits(bytes)
      ? "try again shortly"
      : "send files by URL, or use `fold` with few `keepSteps`";
    throw new NoRoomError(`the conversation does not fit in memory: ${advice}`);
  }

  release(): void {
    reservations.delete(this);
  }
}

/** The length of all the texts and bytes in a value, which is nearly all of a large input. */
export function sizeOf(value: unknown): number {
  if (typeof value === "string") return value.length;
  if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) return value.byteLength * BASE64_GROWTH;
  if (typeof value !== "object" || value === null) return 0;
  return Object.values(value).reduce((size: number, member) => size + sizeOf(member), 0);
}

function fits(bytes: number): boolean {
  const size = BASE + bytes;
  while (size > knownToFit && size < knownNotToFit) {
    // Asking for more than is needed keeps the questions few.
    const asked = Math.min(2 * size, Math.max(size, (knownToFit + knownNotToFit) / 2));
    if (isAllowed(asked)) knownToFit = asked;
    else knownNotToFit = asked;
  }
  return size <= knownToFit;
}

/**
 * An engine tells its limit only by refusing a memory. This one is never touched, so it takes no room. It is shared,
 * so that the garbage collector does not count it either.
 */
function isAllowed(bytes: number): boolean {
  const pages = Math.ceil(bytes / WASM_PAGE);
  try {
    return Boolean(new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true }));
  } catch (error) {
    return !(error instanceof RangeError);
  }
}
