// What `recall` and the tools share: finding a run's memory, and searching it under the run's labels.

import { AgentError } from "../errors.js";
import type { Source } from "../types/messages.js";
import * as check from "./checks.js";
import { isReadable, meetsConditions } from "./filter.js";
import type { Memory } from "./memory.js";
import { cleanText } from "./passages.js";
import { fitted } from "./quoting.js";
import type { MemoryDocument, MemoryHit, Where } from "./types.js";

const DEFAULT_LIMIT = 5;
const DEFAULT_MAX_CHARS = 8000;
const UNMATCHED_CANDIDATES = 1000;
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

function readableScopes({ readScopes = [] }: LookupOptions, run: RunFacts): string[] {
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
    // The error's message could quote the query, which may be labelled.
    console.warn(
      `agentfold: a query could not be embedded (${error.code}), so it was searched by its words.`,
    );
    return memory.search(query, { ...search, mode: "words" });
  });
  return fitted(hits, maxChars, { mayCut: true });
}

/** Adds the other documents that fit beside `hits`. It is for a small memory, so it looks at only so many. */
export async function withUnmatched(
  memory: Memory,
  hits: MemoryHit[],
  options: LookupOptions,
  run: RunFacts,
) {
  const { maxChars = DEFAULT_MAX_CHARS, where } = options;
  const { documents } = await memory.list({ where, limit: UNMATCHED_CANDIDATES });
  const isVisible = visibleTo(options, run);
  const unmatched = documents
    .filter((document) => isVisible(document) && !hits.some(({ id }) => id === document.id))
    .map((document) => ({ ...document, text: cleanText(document.text), score: UNMATCHED }));
  return fitted([...hits, ...unmatched], maxChars, { mayCut: false });
}

/** Whether `document` still has the hit's passage. */
export function stillHas(document: MemoryDocument, hit: MemoryHit): boolean {
  const text = cleanText(document.text);
  const parts = hit.text.replace(/…$/, "").split("\n\n");
  return document.title === hit.title && document.url === hit.url && parts.every((it) => text.includes(it));
}

/** Gives a test of whether the run may see a document. */
export function visibleTo(options: LookupOptions, run: RunFacts): (document: MemoryDocument) => boolean {
  const where = check.conditions(options.where ?? {}, "where");
  const readScopes = readableScopes(options, run);
  return (document) => isReadable(document, readScopes) && meetsConditions(document, where);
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
