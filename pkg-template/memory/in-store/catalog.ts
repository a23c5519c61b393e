// The catalog names the segments that hold a memory's documents. It holds none of their text.
//
// It also names every other segment that may be in the store, so that none is forgotten after a crash.

import { damaged, newerLayout } from "../../stores/failures.js";
import { retry } from "../../stores/retry.js";
import type { Register } from "./register.js";

const VERSION = 1;

/** How long a writer that has lost its turn is feared to go on writing. */
const LATE_WRITE_MS = 600_000;
const LONGEST_RESERVATION_MS = 10_000;
/** It covers the pause before a writer's next attempt. */
const SHORTEST_RESERVATION_MS = 500;

export interface Catalog {
  /** It changes with each commit. */
  revision: string;
  segments: string[];
  /** Segments that are being written for a commit on top of this revision. */
  writing: string[];
  /** Segments to delete, each with the time until which it may still be written, and must be deleted again. */
  obsolete: Record<string, number>;
  /** Other writers wait until this one has committed, or until that time. */
  reservation?: { writer: string; until: number } | undefined;
}

const EMPTY: Catalog = { revision: "", segments: [], writing: [], obsolete: {} };

export class StoredCatalog {
  readonly #register: Register;
  readonly #description: string;

  constructor(register: Register, description: string) {
    this.#register = register;
    this.#description = description;
  }

  async read(): Promise<Catalog> {
    return this.#parse((await this.#register.read()).log.last);
  }

  /** Changes the catalog atomically. `change` may be called several times, and gives `undefined` to leave it be. */
  async update(change: (catalog: Catalog) => Catalog | undefined): Promise<Catalog | undefined> {
    const { changed } = await retry(async () => {
      const reading = await this.#register.read();
      const changed = change(this.#parse(reading.log.last));
      if (!changed) return { changed };
      const isStored = await this.#register.replace(
        reading,
        JSON.stringify({ version: VERSION, ...changed }),
      );
      return isStored ? { changed } : undefined;
    });
    return changed;
  }

  #parse(text: string | undefined): Catalog {
    if (text === undefined) return EMPTY;
    let parsed: Catalog & { version: number };
    try {
      parsed = Object(JSON.parse(text));
    } catch {
      throw damaged(this.#description, "its catalog is not JSON");
    }
    const { version, revision, segments, writing, obsolete, reservation } = parsed;
    if (version > VERSION) throw newerLayout(this.#description);
    if (![segments, writing].every(Array.isArray) || !obsolete) {
      throw damaged(this.#description, "its catalog is incomplete");
    }
    return { revision, segments, writing, obsolete, reservation };
  }
}

/** The catalog after a commit. No other writer's segments can follow it, so those become obsolete. */
export function committed(catalog: Catalog, revision: string, added: string[], dropped: string[]): Catalog {
  const overtaken = catalog.writing.filter((id) => !added.includes(id));
  return {
    revision,
    segments: [...catalog.segments.filter((id) => !dropped.includes(id)), ...added],
    writing: [],
    obsolete: {
      ...catalog.obsolete,
      ...allUntil(dropped, 0),
      ...allUntil(overtaken, Date.now() + LATE_WRITE_MS),
    },
  };
}

/** The catalog with a turn for a writer that keeps losing to faster ones, unless another has the turn. */
export function reserved(catalog: Catalog, writer: string, attemptMs: number): Catalog | undefined {
  if (isReservedAgainst(catalog, writer)) return undefined;
  const duration = Math.min(SHORTEST_RESERVATION_MS + 3 * attemptMs, LONGEST_RESERVATION_MS);
  return { ...catalog, reservation: { writer, until: Date.now() + duration } };
}

export function isReservedAgainst({ reservation }: Catalog, writer: string): boolean {
  if (!reservation || reservation.writer === writer) return false;
  const remaining = reservation.until - Date.now();
  // More than the longest comes from a clock that is wrong.
  return remaining > 0 && remaining <= LONGEST_RESERVATION_MS;
}

/** The catalog after a writer has given up on `ids`. Any that were committed after all stay. */
export function abandoned(catalog: Catalog, ids: string[], mayStillBeWritten: boolean): Catalog {
  const unused = ids.filter((id) => !catalog.segments.includes(id));
  const until = mayStillBeWritten ? Date.now() + LATE_WRITE_MS : 0;
  return {
    ...catalog,
    writing: catalog.writing.filter((id) => !ids.includes(id)),
    obsolete: { ...catalog.obsolete, ...allUntil(unused, until) },
  };
}

/** The catalog once `ids` are gone for good. */
export function withoutObsolete(catalog: Catalog, ids: string[]): Catalog {
  const remaining = Object.entries(catalog.obsolete).filter(([id]) => !ids.includes(id));
  return { ...catalog, obsolete: Object.fromEntries(remaining) };
}

function allUntil(ids: string[], time: number): Record<string, number> {
  return Object.fromEntries(ids.map((id) => [id, time]));
}
