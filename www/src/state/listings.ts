import { persisted } from "./persisted";

export interface Listing {
  id: string;
  title: string;
  usedAt: number;
}

export const MAX_TITLE_LENGTH = 80;

/** Newest first. */
export const listings = persisted<Listing[]>("conversations", [], {
  example: [{ id: "", title: "", usedAt: 0 }],
});

export function conversationTitle(id: string | undefined): string | undefined {
  return listings.value.find((listing) => listing.id === id)?.title;
}

/** `title` counts only for a conversation that has none yet. */
export function noteUse(id: string, title: string): void {
  const used = { id, title: conversationTitle(id) ?? asTitle(title), usedAt: Date.now() };
  listings.value = [used, ...listings.value.filter((listing) => listing.id !== id)];
}

/** A blank title changes nothing. */
export function rename(id: string, text: string): void {
  const title = asTitle(text);
  if (title) listings.value = listings.value.map((it) => (it.id === id ? { ...it, title } : it));
}

function asTitle(text: string): string {
  const characters = [...text.trim().replace(/\s+/g, " ")];
  return characters.slice(0, MAX_TITLE_LENGTH).join("");
}
