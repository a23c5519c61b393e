// A lock is a row that expires by the database's clock, unless its holder renews it. An advisory lock would belong
// to a session, which a transaction pooler hands to other clients.

import { type Database, ID_HASH } from "./database.js";

const RENEWALS_PER_LEASE = 4;

const EXPIRY = "clock_timestamp() + $3::float8 * interval '1 millisecond'";
const TAKE = `
  INSERT INTO agentfold_locks AS locks VALUES (${ID_HASH}, $2, ${EXPIRY})
  ON CONFLICT (id_hash) DO UPDATE SET holder = $2, expires = ${EXPIRY} WHERE locks.expires < clock_timestamp()
  RETURNING 1`;
const RENEW = `UPDATE agentfold_locks SET expires = ${EXPIRY} WHERE id_hash = ${ID_HASH} AND holder = $2 RETURNING 1`;
const RELEASE = `DELETE FROM agentfold_locks WHERE id_hash = ${ID_HASH} AND holder = $2`;

export class Leases {
  readonly #database: Database;
  readonly #leaseMs: number;
  /** By id, from when a lock is taken until it is released, even if its lease was lost in between. */
  readonly #holders = new Map<string, string>();

  constructor(database: Database, leaseMs: number) {
    this.#database = database;
    this.#leaseMs = leaseMs;
  }

  holderOf(id: string): string | undefined {
    return this.#holders.get(id);
  }

  async take(id: string): Promise<(() => Promise<void>) | undefined> {
    // An append does not say who makes it, so a holder that lost its lease could write under a later holder's.
    if (this.#holders.has(id)) return undefined;
    const holder = String(crypto.getRandomValues(new BigUint64Array(1)));
    const lease = [JSON.stringify(id), holder];
    if (!(await this.#database.hasRows(TAKE, ...lease, this.#leaseMs))) return undefined;
    this.#holders.set(id, holder);

    // A renewal that fails may have met a passing fault, so only a refusal ends them.
    const renew = () => this.#database.hasRows(RENEW, ...lease, this.#leaseMs).catch(() => true);
    const stopRenewing = repeatWhile(renew, this.#leaseMs / RENEWALS_PER_LEASE);
    return async () => {
      if (this.#holders.get(id) !== holder) return;
      this.#holders.delete(id);
      stopRenewing();
      await this.#database.rows(RELEASE, ...lease);
    };
  }
}

/** Gives a function that stops it. It does not keep a process alive. */
function repeatWhile(work: () => Promise<boolean>, intervalMs: number): () => void {
  let isWorking = false;
  const timer = setInterval(async () => {
    if (isWorking) return;
    isWorking = true;
    if (!(await work())) clearInterval(timer);
    isWorking = false;
  }, intervalMs);
  const { Deno } = globalThis as { Deno?: { unrefTimer(timer: number): void } };
  if (typeof timer === "number") Deno?.unrefTimer(timer);
  else timer.unref?.();
  return () => clearInterval(timer);
}
