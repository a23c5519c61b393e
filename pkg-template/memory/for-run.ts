// What `recall` and the tools share: finding a run's memory, and searching it under the run's labels.

import { AgentError } from "../errors.js";
import type { Source } from "../types/messages.js";
import * as check from "./checks.js";
import { isReadable } from "./filter.js";
import type { Memory } from "./memory.js";
import { fitted } from "./quoting.js";
import type { MemoryHit, Where } from "./types.js";

const DEFAULT_LIMIT = 5;
const DEFAULT_MAX_CHARS = 8000;
const UNMATCHED_CANDIDATES = 100;
/** The score of a document that is shown although the search did not find it. */
export const UNMATCHED = Number.NEGATIVE_INFINITY;
/** The failures of a search that a search by words would have too. */
const NOT_OF_THE_MODEL = ["store", "invalid_input", "internal"];

export type MemorySource<Deps> = Memory | ((deps: Deps) => Memory | Promise<Memory>);

export interface LookupOptions {
  /** The most passages to give to the model. Default: 5. */
  limit?: number | undefined;
  /** The most characters to give to the model. Passages that do not fit are left out. Default: 8,000. */
  maxChars?: number | undefined;
  /** The scopes that may be read, besides those that the run already has. What is read labels the run. */
  readScopes?: readonly string[] | undefined;
  /** As in `memory.search`. */
  where?: Where | undefined;
  /** As in `memory.search`. */
  minSimilarity?: number | undefined;
}

export const LOOKUP_OPTIONS = {
  limit: check.optional(check.count),
  maxChars: check.optional(check.count),
  readScopes: check.optional(check.labels),
  where: check.optional((value, path): Where => Object.fromEntries(check.conditions(value, path))),
  minSimilarity: check.optional(check.cosine),
};

interface RunFacts {
  scopes: string[];
  signal?: AbortSignal | undefined;
}

export function checkSource(source: unknown): void {
  if (typeof source === "function" || isMemory(source)) return;
  const advice = source instanceof Promise ? ": await Memory.open first" : "";
  throw new AgentError("invalid_config", `memory must be a Memory, or a function that returns one${advice}`);
}

/** It is asked for each use, so one user's memory is never kept for another. */
export async function memoryFor<Deps>(source: MemorySource<Deps>, deps: Deps): Promise<Memory> {
  const memory = typeof source === "function" ? await source(deps) : source;
  if (isMemory(memory)) return memory;
  throw new AgentError("invalid_config", "the function that was given for a memory did not return a Memory");
}

export function readableScopes({ readScopes = [] }: LookupOptions, run: RunFacts): string[] {
  return [...readScopes, ...run.scopes];
}

/** The hits that fit in `maxChars`. An embedding model that is down does not keep the run from its documents. */
export async function lookUp(memory: Memory, query: string, options: LookupOptions, run: RunFacts) {
  const { limit = DEFAULT_LIMIT, maxChars = DEFAULT_MAX_CHARS, where, minSimilarity } = options;
  const { scopes: scope, signal } = run;
  const search = { limit, where, minSimilarity, readScopes: readableScopes(options, run), scope, signal };
  const hits = await memory.search(query, search).catch((error: unknown) => {
    if (signal?.aborted || !(error instanceof AgentError) || NOT_OF_THE_MODEL.includes(error.code))
      throw error;
    console.warn(
      `agentfold: the query could not be embedded, so it was searched by its words: ${error.message}`,
    );
    return memory.search(query, { ...search, mode: "words" });
  });
  return fitted(hits, maxChars);
}

/** Adds other documents to `hits`, as far as the limits allow. It is for a small memory, so it reads one page. */
export async function withUnmatched(
  memory: Memory,
  hits: MemoryHit[],
  options: LookupOptions,
  run: RunFacts,
) {
  const { limit = DEFAULT_LIMIT, maxChars = DEFAULT_MAX_CHARS, where } = options;
  const { documents } = await memory.list({ where, limit: Math.max(limit, UNMATCHED_CANDIDATES) });
  const unmatched = documents
    .filter((it) => isReadable(it, readableScopes(options, run)) && !hits.some(({ id }) => id === it.id))
    .map((document) => ({ ...document, score: UNMATCHED }));
  return fitted([...hits, ...unmatched].slice(0, limit), maxChars);
}

export function scopesOf(hits: MemoryHit[]): string[] {
  return [...new Set(hits.flatMap(({ scopes }) => scopes))];
}

export function toSource({ id, title, url, text }: MemoryHit): Source {
  return { id, title, url, text };
}

function isMemory(value: unknown): value is Memory {
  return typeof Object(value).search === "function" && typeof value === "object";
}
