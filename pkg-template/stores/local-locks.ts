/** Locks for data that only this JavaScript realm can reach, so that they end when their holders do. */
export class LocalLocks {
  readonly #holders = new Map<string, symbol>();

  take(id: string): (() => void) | undefined {
    if (this.#holders.has(id)) return undefined;
    const holder = Symbol();
    this.#holders.set(id, holder);
    return () => {
      // A second call must not release a later holder's lock.
      if (this.#holders.get(id) === holder) this.#holders.delete(id);
    };
  }
}
