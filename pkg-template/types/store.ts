/** An append-only log of records for each id. */
export interface Store {
  /** Empty for an id that has no log. */
  load(id: string): Promise<string[]>;
  /** Adds all of the records or none. Gives `false`, and adds none, unless the log has `position` records. */
  append(id: string, position: number, records: string[]): Promise<boolean>;
  /** Does nothing for an id that has no log. */
  delete(id: string): Promise<void>;
  /** The ids that have a log, in no set order. */
  list(): Promise<string[]>;
  /** Held for a run. Never waits: gives the function that releases it, or `undefined` while another holds it. */
  lock?(id: string): Promise<(() => void) | undefined>;
}
