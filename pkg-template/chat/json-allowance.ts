// Parsed, JSON can take twenty times the memory of its text, and too deep a value cannot be written again.

import { AgentError } from "../errors.js";

const MAX_VALUES = 250_000;
/** Room for the deepest arguments that the core takes, within a client's messages. */
const MAX_DEPTH = 256;

/** One limit on the number of values, for any number of untrusted texts. */
export class JsonAllowance {
  #values = 0;

  /** Throws `limit_exceeded` before it builds anything, or else as `JSON.parse` does. */
  parse(text: string): unknown {
    this.spend(text, MAX_DEPTH);
    return JSON.parse(text);
  }

  /** Throws `limit_exceeded` if the text has more values than are left. It need not be valid JSON. */
  spend(text: string, maxDepth = Number.POSITIVE_INFINITY): void {
    let depth = 0;
    for (let index = 0; index < text.length; index++) {
      const character = text[index];
      if (character === '"') index = endOfString(text, index);
      else if (character === ",") this.#values++;
      else if (character === "]" || character === "}") depth--;
      else if (character === "[" || character === "{") {
        this.#values++;
        depth++;
      }
      if (depth > maxDepth) throw exceeded(`is nested over ${maxDepth} levels deep`);
      if (this.#values > MAX_VALUES) throw exceeded(`has over ${MAX_VALUES} values`);
    }
  }
}

function endOfString(text: string, start: number): number {
  let index = start + 1;
  while (index < text.length && text[index] !== '"') index += text[index] === "\\" ? 2 : 1;
  return index;
}

function exceeded(how: string): AgentError {
  return new AgentError("limit_exceeded", `the JSON ${how}`);
}
