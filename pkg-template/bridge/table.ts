// What JSON cannot carry to the core stays here, and crosses as its index.

/** One of the package's own functions, which the core calls on its stack. It adds what it refers to to `table`. */
export type Describe = (table: Table) => string;

/** Stands for a run's own table, where the core would name a definition's key. */
const OWN = 0;

let lastKey = OWN;

/** Holds functions, thrown values and the originals of validated values, for one run or one definition. */
export class Table {
  readonly #key: number;
  readonly #values: unknown[] = [];
  /** The tables of the definitions that this one refers to, at any depth. */
  #shared: Map<number, Table> | undefined;

  constructor(key = OWN) {
    this.#key = key;
  }

  add(value: unknown): number {
    return this.#values.push(value) - 1;
  }

  get(index: number, key = OWN): unknown {
    const table = key === OWN ? this : this.#shared?.get(key);
    return table ? table.#values[index] : undefined;
  }

  /** Gives what stands for the function in JSON. */
  addFunction(value: unknown): object {
    return { $function: this.add(value), $of: this.#key === OWN ? undefined : this.#key };
  }

  /** Gives what stands for the definition in JSON. */
  addDefinition({ table }: Definition): object {
    this.#shared ??= new Map();
    const shared = this.#shared;
    if (!shared.has(table.#key)) {
      shared.set(table.#key, table);
      for (const [key, part] of table.#shared ?? []) shared.set(key, part);
    }
    return { $shared: table.#key };
  }

  /** Called by the core. */
  describe(key: number, index: number): string {
    return (this.get(index, key) as Describe)(this);
  }
}

/**
 * The options of an agent, a tool or a registry, encoded once for all runs. The core asks for the JSON only when it
 * has not got the definition already: see src/js/definitions.rs.
 */
export class Definition {
  readonly table = new Table(++lastKey);

  constructor(write: Describe) {
    // In a closure, since a browser's console shows private fields too, and the JSON may hold a key.
    let json = "";
    this.table.add(() => json);
    json = write(this.table);
  }
}
