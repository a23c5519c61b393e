import { persisted } from "./persisted";

export interface Listing {
  id: string;
  title: string;
  usedAt: number;
}

/** Newest first. */
export const listings = persisted<Listing[]>("conversations", [], {
  example: [{ id: "", title: "", usedAt: 0 }],
});

/** The first title that a conversation is given stays. */
export function noteUse(id: string, title: string): void {
  const known = listings.value.find((listing) => listing.id === id);
  const others = listings.value.filter((listing) => listing !== known);
  listings.value = [{ id, title: known?.title ?? title.slice(0, 80), usedAt: Date.now() }, ...others];
}
