// Tells a new message from one that was asked before, without reading all that a fold has replaced.
//
// A built-in store keeps a set of keys beside the log. It has the id of each question that lies before a view, and
// the view's name once those are all there.

import { extrasOf } from "../../bridge/store-extras.js";
import { type Outline, readOutline } from "../../chat/transcript.js";
import { type Asked, findQuestion } from "../../chat/turn.js";
import type { StoredHistory } from "./history.js";

/** The first page is small, and the later ones are as large as memory allows. */
const FIRST_PAGE_TURNS = 1;

const questionKey = (id: string) => `question ${id}`;
const viewKey = (name: string) => `view ${name}`;

/** `outline` is that of the history's latest part. */
export async function findAsked(
  history: StoredHistory,
  outline: Outline,
  id: string,
): Promise<Asked | undefined> {
  const recent = findQuestion(outline, id);
  if (recent || outline.viewName === undefined) return recent;
  if (!(await mayBeEarlier(history, outline.viewName, id))) return undefined;
  for await (const page of outlines(history)) {
    const question = findQuestion(page, id);
    if (question) return question;
  }
}

/** Call it before a run on new input, since that run's start may be a view. */
export async function noteQuestions(
  history: StoredHistory,
  outline: Outline,
  inputId: string,
): Promise<void> {
  if (!outline.needsView) return;
  if (outline.viewName !== undefined) await catchUp(history, outline.viewName);
  await extrasOf(history.store)?.addKeys(history.logId, [...keysOf(outline), viewKey(inputId)]);
}

async function mayBeEarlier(history: StoredHistory, viewName: string, id: string): Promise<boolean> {
  const extras = extrasOf(history.store);
  // Any other id may be written with escapes.
  if (!extras) return !/^[\w-]+$/.test(id) || history.mayContain(`"${id}"`);
  await catchUp(history, viewName);
  return extras.hasKey(history.logId, questionKey(id));
}

/** For a view that no endpoint wrote, or a log that was copied here. */
async function catchUp(history: StoredHistory, viewName: string): Promise<void> {
  const extras = extrasOf(history.store);
  if (!extras || (await extras.hasKey(history.logId, viewKey(viewName)))) return;
  const keys: string[][] = [];
  for await (const page of outlines(history)) keys.push(keysOf(page));
  await extras.addKeys(history.logId, [...keys.flat(), viewKey(viewName)]);
}

function keysOf({ messages }: Outline): string[] {
  return messages.filter(({ role }) => role === "user").map(({ id }) => questionKey(id));
}

/** The whole branch in pages, newest first. */
async function* outlines(history: StoredHistory): AsyncGenerator<Outline> {
  let head: string | undefined;
  do {
    const extent = head === undefined ? FIRST_PAGE_TURNS : Number.POSITIVE_INFINITY;
    const page: Outline = await history.read({ extent, head }, ({ context }) => readOutline(context));
    yield page;
    head = page.above;
  } while (head !== undefined);
}
