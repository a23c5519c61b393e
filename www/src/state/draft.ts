// What is typed and not yet sent. It outlasts a reload.

import { signal } from "@preact/signals";
import type { Part } from "agentfold";
import { isRunning } from "./chat";
import { type Attachment, partsOf } from "./content";
import { deleteUnusedImages, loadDraftImages, noteDraftImages, storeImage } from "./draft-images";
import { persisted } from "./persisted";
import { attempt } from "./problem";
import { MAX_IMAGE_MB, readImage } from "./read-image";

/** Each tab has its own, or typing in one would replace what was typed in another. */
export const draftText = persisted("draft", "", { area: "sessionStorage" });
export const attachments = signal<Attachment[]>([]);

/** Empties the draft, and gives what it held. */
export function takeDraft(): string | Part[] | undefined {
  const [text, images] = [draftText.value.trim(), attachments.value];
  if (!text && images.length === 0) return;
  draftText.value = "";
  attachments.value = [];
  if (images.length === 0) return text;
  return text ? [...images, { type: "text", text }] : images;
}

/** Puts `content` before whatever has been typed since. */
export function returnToDraft(content: string | Part[]): void {
  const parts = partsOf(content);
  const texts = parts.flatMap((part) => (part.type === "text" ? [part.text] : []));
  draftText.value = [...texts, draftText.value].filter(Boolean).join("\n");
  attachments.value = [...parts.filter((part) => part.type !== "text"), ...attachments.value];
}

export function attach(file: File): Promise<void> {
  const advice = `Choose a PNG, JPEG, GIF or WebP image of up to ${MAX_IMAGE_MB} MB.`;
  return attempt({ title: `${file.name} could not be attached`, advice }, async () => {
    const image = await readImage(file);
    await storeImage(image);
    attachments.value = [...attachments.value, image];
  });
}

/** Brings back the images of before a reload, and keeps those from now on. */
export async function keepAttachments(): Promise<void> {
  // Storage that cannot be used is reported when something is to be stored.
  const restored = await loadDraftImages().catch(() => []);
  attachments.value = [...restored, ...attachments.value];
  attachments.subscribe(noteDraftImages);
  // During a run, a steering message may yet come back to the draft as the page unloads, too late to store an image.
  isRunning.subscribe((isLive) => {
    if (!isLive) deleteUnusedImages().catch(() => {});
  });
}
