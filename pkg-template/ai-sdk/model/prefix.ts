// The newest Claude models bind their thinking to all that was before it, and refuse it once any of that has
// changed, as it does in a fold. So a reply that has some keeps a hash of the request that it answered, and its
// thinking goes back only while what is before it hashes the same.

import { fnv1a } from "../../hash.js";
import type { PromptMessage, PromptPart } from "./specification.js";

/** A request's tools and prompt. The prompt may grow, and no message is hashed twice or before it is needed. */
export class Prefix {
  readonly #tools: unknown[];
  readonly #prompt: PromptMessage[];
  #hash: number | undefined;
  #hashedMessages = 0;

  constructor(tools: unknown[], prompt: PromptMessage[]) {
    this.#tools = tools;
    this.#prompt = prompt;
  }

  hash(): number {
    this.#hash ??= fnv1a(JSON.stringify(this.#tools));
    for (const message of this.#prompt.slice(this.#hashedMessages)) {
      this.#hash = fnv1a(JSON.stringify(message), this.#hash);
    }
    this.#hashedMessages = this.#prompt.length;
    return this.#hash;
  }
}

/** Each provider of Claude has these fields, under its own name. */
export function isSignedThinking({ type, providerOptions = {} }: PromptPart): boolean {
  return (
    type === "reasoning" && Object.values(providerOptions).some((it) => it?.signature || it?.redactedData)
  );
}
