// Keeps a streaming JSON value up to date, from the edits that the core's parser writes for it.

const RESET = 0;
const PUT = 1;
const APPEND = 2;

type Container = Record<string | number, unknown>;

export class PartialValue {
  /** The root is a member too, so that it needs no case of its own. */
  #top: Container = {};
  #open: Container[] = [];
  #holder = this.#top;
  #key: string | number = "value";

  apply(edits: unknown[]): unknown {
    for (let index = 0; index < edits.length; ) {
      const edit = edits[index++];
      if (edit === RESET) this.#reset();
      else if (edit === PUT) this.#put(edits[index++] as string, edits[index++]);
      else if (edit === APPEND) this.#holder[this.#key] += edits[index++] as string;
      else this.#open.pop();
    }
    return this.#top.value;
  }

  #reset(): void {
    this.#top = {};
    this.#open = [];
  }

  #put(key: string, value: unknown): void {
    const parent = this.#open.at(-1);
    this.#holder = parent ?? this.#top;
    if (Array.isArray(parent)) this.#key = parent.length;
    else this.#key = parent ? key : "value";

    if (this.#key === "__proto__") {
      Object.defineProperty(this.#holder, key, {
        value,
        writable: true,
        enumerable: true,
        configurable: true,
      });
    } else {
      this.#holder[this.#key] = value;
    }
    if (typeof value === "object" && value !== null) this.#open.push(value as Container);
  }
}
