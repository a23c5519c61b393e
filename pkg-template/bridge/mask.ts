// Takes credentials out of texts, through the core's masker.

import { canLoad, core, enter } from "./core.js";

/** What is known of the request that a text came of. */
export interface Source {
  url?: string;
  headers?: [string, string][];
  /** That of its response. */
  status?: number;
  /** Whether the text broke off, perhaps within a key. */
  isCut?: boolean;
}

const LONGEST_MESSAGE = 1000;
const MOST_CHARACTERS = 100_000;
/** Not a literal in the import, so that no bundler follows it and gives a user of `slim` a second binary. */
const MAIN_ENTRY = ["agentfold"];

export function mask(text: string, source: Source): string {
  return callCore(text, source);
}

/** For a message from code that may not tell all of its keys. Those are found by their shape. */
export function maskForeign(message: string, source: Source = {}): string {
  return callCore(message, { ...source, isForeign: true }).slice(0, LONGEST_MESSAGE);
}

/** As much of a tool's error result as a remote client may read. */
export function errorForClient(text: string): string {
  // The core reads only the start, and Wasm memory never shrinks.
  const start = text.slice(0, MOST_CHARACTERS);
  return enter(core(), (instance) => instance.errorForClient(start)).slice(0, LONGEST_MESSAGE);
}

/** For a sub-path that a program may use before it imports agentfold itself, or without ever doing so. */
export async function loadMasker(): Promise<void> {
  if (canLoad()) return;
  // Where that fails, `core` says what is missing.
  await import(/* webpackIgnore: true */ /* @vite-ignore */ MAIN_ENTRY.join()).catch(() => {});
}

function callCore(text: string, about: object): string {
  const json = JSON.stringify(about);
  return enter(core(), (instance) => instance.mask(text, json));
}
