// A note is a named text that belongs to a conversation and is no part of its history. A built-in store keeps it
// beside the log. Any other store has only the log, so there a note is a record.
//
// `conversations` uses the names "title" and "deleted". An endpoint uses "queue", "stop", and "sent " with a key.

import { extrasOf } from "../bridge/store-extras.js";
import type { Store } from "../types/store.js";
import { attempt } from "./failures.js";
import { lockOf } from "./local-locks.js";
import { noteIn, noteRecord } from "./records.js";
import { retry } from "./retry.js";

/** `undefined` is no note. It may be called several times, and only its last result counts. */
type NoteChange = (text: string | undefined) => string | undefined;

export async function readNote(store: Store, id: string, name: string): Promise<string | undefined> {
  const extras = extrasOf(store);
  return extras ? extras.readNote(id, name) : noteIn(await loadLog(store, id), name);
}

/**
 * Changes a note atomically, and gives its new text. In a store that is not built in, a change waits for the
 * conversation's lock, so its holder must not wait for the change. A deletion in that time drops the change.
 */
export async function updateNote(
  store: Store,
  id: string,
  name: string,
  change: NoteChange,
): Promise<string | undefined> {
  const extras = extrasOf(store);
  if (!extras) return updateNoteInLog(store, id, name, (log) => change(noteIn(log, name)));
  const updated = await retry(async () => {
    const old = await extras.readNote(id, name);
    const text = change(old);
    return text === old || (await extras.swapNote(id, name, old, text)) ? { text } : undefined;
  });
  return updated.text;
}

/** For a store that is not built in. `choose` gives the note's new text. */
export async function updateNoteInLog(
  store: Store,
  id: string,
  name: string,
  choose: (log: string[]) => string | undefined,
): Promise<string | undefined> {
  async function plan() {
    const log = await loadLog(store, id);
    const text = choose(log);
    return { log, text, isChange: text !== noteIn(log, name) };
  }

  // Taking the lock could turn a run away, so it is not taken for nothing.
  const first = await plan();
  if (!first.isChange) return first.text;

  const release = await retry(() => attempt("take a lock", () => lockOf(store)(id)));
  try {
    const updated = await retry(async () => {
      const { log, text, isChange } = await plan();
      // The log was deleted while this waited.
      if (first.log.at(-1) !== log[first.log.length - 1]) return { text: undefined };
      const append = () => store.append(id, log.length, [noteRecord(log, { name, text })]);
      return !isChange || (await attempt("append to a log", append)) ? { text } : undefined;
    });
    return updated.text;
  } finally {
    await attempt("release a lock", release);
  }
}

export function loadLog(store: Store, id: string): Promise<string[]> {
  return attempt("load a log", () => store.load(id));
}
