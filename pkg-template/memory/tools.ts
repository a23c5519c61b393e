import { tool } from "../tool.js";
import type { Tool, ToolCallContext } from "../types/tools.js";
import * as check from "./checks.js";
import {
  checkSource,
  LOOKUP_OPTIONS,
  type LookupOptions,
  lookUp,
  type MemorySource,
  memoryFor,
  scopesOf,
  toSource,
  visibleTo,
} from "./for-run.js";
import { quote } from "./quoting.js";
import type { MemoryDocument } from "./types.js";

/** The id of each document that `remember` writes starts with this. */
const NOTE_PREFIX = "note-";
const NOTE_ID_BYTES = 8;
/** In characters. */
const LONGEST_NOTE = 4000;

/** The options of `memoryTools`. */
export interface MemoryToolOptions extends LookupOptions {
  /** Adds the tools `remember` and `forget`. Default: `false`. */
  write?: boolean | undefined;
  /** Goes in front of each tool's name, as `"help_"` does in `help_search`. Default: `"memory_"`. */
  prefix?: string | undefined;
  /** Tells the model what the memory holds, as in `"the help pages of our shop"`. */
  description?: string | undefined;
}

const OPTIONS = {
  ...LOOKUP_OPTIONS,
  write: check.optional(check.flag),
  prefix: check.optional(check.anyString),
  description: check.optional(check.filledString),
};

/**
 * Returns a tool that lets the model search the memory. With `write: true`, it also returns tools that remember a
 * note and forget one. What the model reads keeps its scopes, and a note gets the scopes of the run.
 *
 * For one memory for each user, pass a function. It receives the run's `deps`.
 */
export function memoryTools<Deps = unknown>(
  memory: MemorySource<Deps>,
  options?: MemoryToolOptions,
): Tool<unknown, Deps>[] {
  checkSource(memory);
  const checked = check.refusingAs("invalid_config", () =>
    check.checkFields(options ?? {}, "options", OPTIONS),
  );
  const { prefix = "memory_", description, write } = checked;
  const holds = description ? ` The memory holds: ${description}` : "";

  const search = tool({
    name: `${prefix}search`,
    description: `Searches the memory, and returns the passages that match best, each with its id.${holds}`,
    parameters: {
      query: { type: "string", required: true, description: "A question, or the words to look for" },
    },
    idempotent: true,
    async execute({ query }, context: ToolCallContext<Deps>) {
      const hits = await lookUp(await memoryFor(memory, context.deps), query, checked, context);
      context.label(...scopesOf(hits));
      for (const hit of hits) context.cite(toSource(hit));
      return hits.length > 0 ? quote(hits) : "Nothing was found.";
    },
  });

  const remember = tool({
    name: `${prefix}remember`,
    description: `Saves one fact as a note, for later conversations. To correct a note, forget it and save another.${holds}`,
    parameters: {
      text: { type: "string", required: true, description: "The fact, in a sentence that makes sense alone" },
    },
    // The id follows from the note, so a second call writes the same document.
    idempotent: true,
    async execute({ text }, { deps, scopes, signal }: ToolCallContext<Deps>) {
      const note = await newNote(text.trim(), scopes, checked);
      const opened = await memoryFor(memory, deps);
      const taken = await opened.get(note.id);
      if (taken && !isNote(taken)) throw new Error("This note cannot be saved, since its id is in use.");
      await opened.add([note], { signal });
      return `Saved as ${note.id}.`;
    },
  });

  const forget = tool({
    name: `${prefix}forget`,
    description: `Deletes a note that ${remember.name} saved. Search first, to learn its id.`,
    parameters: {
      id: {
        type: "string",
        required: true,
        description: `The note's id, which starts with "${NOTE_PREFIX}"`,
      },
    },
    idempotent: true,
    async execute({ id }, context: ToolCallContext<Deps>) {
      const opened = await memoryFor(memory, context.deps);
      const note = await opened.get(id.trim());
      const isVisible = visibleTo(checked, context);
      // One answer for all of these, so that it tells nothing of a document that the run may not read.
      if (!note || !isNote(note) || !isVisible(note)) {
        throw new Error("There is no note with this id. Only notes can be forgotten.");
      }
      context.label(...note.scopes);
      await opened.delete([note.id]);
      return `Forgot ${note.id}.`;
    },
  });

  return (write ? [search, remember, forget] : [search]) as Tool<unknown, Deps>[];
}

/** A note gets the values of `where` as metadata, so that the same tools find it again. */
async function newNote(text: string, scopes: string[], { where }: LookupOptions): Promise<MemoryDocument> {
  if (text.length === 0 || text.length > LONGEST_NOTE) {
    throw new Error(`A note must have 1 to ${LONGEST_NOTE} characters.`);
  }
  const identity = new TextEncoder().encode(JSON.stringify([text, [...scopes].sort(), where]));
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", identity), 0, NOTE_ID_BYTES);
  const id = NOTE_PREFIX + Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return { id, text, scopes, metadata: { ...where, remembered: true } };
}

function isNote({ id, metadata }: MemoryDocument): boolean {
  return id.startsWith(NOTE_PREFIX) && metadata?.remembered === true;
}
