// Takes credentials out of texts, through the core's masker.

import { core, enter } from "./core.js";

/** What is known of the request that a text came of. */
export interface RequestFacts {
  url?: string;
  headers?: [string, string][];
  /** That of its response. */
  status?: number;
  /** Whether the text broke off, perhaps within a key. */
  isCut?: boolean;
}

const LONGEST_MESSAGE = 1000;
const MOST_CHARACTERS = 100_000;

export function mask(text: string, facts: RequestFacts): string {
  return callCore(text, facts);
}

/** For a message from code that may not tell all of its keys. Those are found by their shape. */
export function maskForeign(message: string, facts: RequestFacts = {}): string {
  return callCore(message, { ...facts, isForeign: true }).slice(0, LONGEST_MESSAGE);
}

/** As headers. A provider's MCP tool holds the credentials of its server, or for Anthropic that server's entry does. */
export function credentialsOfTool(definition: unknown): [string, string][] {
  const { authorization_token, authorization = authorization_token, headers } = Object(definition);
  const entries = Object.entries({ authorization, ...headers });
  return entries.filter((entry): entry is [string, string] => typeof entry[1] === "string");
}

/** As much of a tool's error result as a remote client may read. */
export function errorForClient(text: string): string {
  // The core reads only the start, and Wasm memory never shrinks.
  const start = text.slice(0, MOST_CHARACTERS);
  return enter(core(), (instance) => instance.errorForClient(start)).slice(0, LONGEST_MESSAGE);
}

function callCore(text: string, about: object): string {
  const json = JSON.stringify(about);
  return enter(core(), (instance) => instance.mask(text, json));
}
