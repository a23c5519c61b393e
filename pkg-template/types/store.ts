/** Storage for conversations. Each conversation id has a log: a list of strings that only grows. */
export interface Store {
  /** Returns the log, or an empty array if the id is unknown. */
  load(id: string): Promise<string[]>;
  /**
   * Adds all of the records or none. If the log does not have exactly `position` records, it adds nothing and
   * returns `false`. It resolves once the records would survive a crash.
   */
  append(id: string, position: number, records: string[]): Promise<boolean>;
  /** Deletes the log. It does nothing if the id is unknown. */
  delete(id: string): Promise<void>;
  /** Returns the ids of its logs, in any order. A built-in store leaves out those of a memory. */
  list(): Promise<string[]>;
  /**
   * Locks a conversation for one run, without waiting. Returns a function that releases the lock, or
   * `undefined` if the lock is taken. A lock must be released by itself if its holder dies.
   */
  lock?(id: string): Promise<(() => void) | undefined>;
}
