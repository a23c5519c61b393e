// Keeps a draft's images through a reload. They do not fit in `sessionStorage`, so that only names this tab's.

import { indexedDBStore } from "agentfold/stores";
import type { Attachment } from "./content";
import { NOT_STORED, persisted } from "./persisted";
import { problem } from "./problem";

/** A closed tab cannot delete its images, so a later one does. */
const KEPT_MS = 7 * 24 * 60 * 60 * 1000;

/** Each image is a log of one record, under an id that starts with the time. */
const store = indexedDBStore("agentfold-playground-drafts");
const draftIds = persisted<string[]>("draft-images", [], { example: [""], area: "sessionStorage" });
/** The images that this page has stored or loaded, by their JSON. */
const stored = new Map<string, { id: string; written?: Promise<unknown> }>();

/** Resolves once the image is stored, or that has failed. */
export async function storeImage(image: Attachment): Promise<void> {
  await entryFor(image).written;
}

/** Says which images a reload brings back. For those that are stored already, it takes effect at once. */
export function noteDraftImages(images: Attachment[]): void {
  draftIds.value = images.map((image) => entryFor(image).id);
}

export async function loadDraftImages(): Promise<Attachment[]> {
  const images: Attachment[] = [];
  for (const id of draftIds.value) {
    const [json] = await store.load(id);
    if (json === undefined) continue;
    stored.set(json, { id });
    images.push(JSON.parse(json));
  }
  return images;
}

/** Deletes this page's images that have left its draft, and those that other tabs left behind long ago. */
export async function deleteUnusedImages(): Promise<void> {
  const isUnused = (id: string) => !draftIds.value.includes(id);
  for (const [json, { id }] of stored) {
    if (!isUnused(id)) continue;
    stored.delete(json);
    await store.delete(id);
  }
  const old = (await store.list()).filter((id) => Number.parseInt(id, 10) < Date.now() - KEPT_MS);
  for (const id of old.filter(isUnused)) await store.delete(id);
}

function entryFor(image: Attachment) {
  const json = JSON.stringify(image);
  const known = stored.get(json);
  if (known) return known;
  const id = `${Date.now()} ${crypto.randomUUID()}`;
  const entry = { id, written: store.append(id, 0, [json]).catch(reportUnstored) };
  stored.set(json, entry);
  return entry;
}

function reportUnstored(error: Error): void {
  problem.value = { ...NOT_STORED, detail: error.message };
}
