// Cuts a list of conversations into pages. A cursor names the last conversation of a page.

import type { IndexEntry, ListPlace } from "../bridge/store-extras.js";
import { AgentError } from "../errors.js";
import { conversationIdOf } from "./log-ids.js";

const DEFAULT_LIMIT = 50;
const LARGEST_LIMIT = 200;

/** The options of `conversations(store).list`. */
export interface ListOptions {
  /** The most conversations to return. Default: 50. A page never has more than 200. */
  limit?: number | undefined;
  /** The `cursor` of the page before. */
  cursor?: string | undefined;
}

/** One page of a list of conversations, newest first. */
export interface ConversationPage {
  conversations: {
    id: string;
    /** The first words that the user wrote, until it is renamed. It is empty if the user has written nothing. */
    title: string;
    /** The date of the conversation's last record, in milliseconds since 1970. */
    updatedAt: number;
  }[];
  /** Pass this to `list` for the next page. It is absent on the last page. */
  cursor?: string;
}

export async function listPage(
  options: ListOptions | undefined,
  read: (after: ListPlace | undefined, limit: number) => IndexEntry[] | Promise<IndexEntry[]>,
): Promise<ConversationPage> {
  const { limit = DEFAULT_LIMIT, cursor } = { ...options };
  if (!Number.isInteger(limit) || limit < 1) {
    throw new AgentError("invalid_input", "limit must be a whole number above 0");
  }
  const size = Math.min(limit, LARGEST_LIMIT);
  // The one more tells whether there is another page.
  const entries = await read(cursor === undefined ? undefined : decodeCursor(cursor), size + 1);
  const conversations = entries.slice(0, size).map(({ logId, title = "", updatedAt }) => {
    return { id: conversationIdOf(logId), title, updatedAt };
  });
  if (entries.length <= size) return { conversations };
  return { conversations, cursor: encodeCursor(entries[size - 1] as IndexEntry) };
}

/** Those of `places` that come after `after`, in order. It is for a store that cannot sort. */
export function placesAfter<Place extends ListPlace>(places: Place[], after: ListPlace | undefined): Place[] {
  return places.filter((place) => !after || compare(after, place) < 0).sort(compare);
}

function compare(first: ListPlace, second: ListPlace): number {
  if (first.updatedAt !== second.updatedAt) return second.updatedAt - first.updatedAt;
  if (first.logId === second.logId) return 0;
  return first.logId > second.logId ? -1 : 1;
}

/** It is base64url, so that it needs no escaping in a query. */
function encodeCursor({ updatedAt, logId }: ListPlace): string {
  const base64 = btoa(encodeURIComponent(JSON.stringify([updatedAt, logId])));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function decodeCursor(cursor: string): ListPlace {
  try {
    const json = decodeURIComponent(atob(cursor.replaceAll("-", "+").replaceAll("_", "/")));
    const [updatedAt, logId] = JSON.parse(json) as [number, unknown];
    if (Number.isSafeInteger(updatedAt) && typeof logId === "string") return { updatedAt, logId };
  } catch {
    // Whatever is wrong with it, the caller can only start again.
  }
  throw new AgentError("invalid_input", "cursor must be the cursor of an earlier page");
}
