// What is typed and not yet sent. The text outlasts a reload.

import { signal } from "@preact/signals";
import type { Part } from "agentfold";
import { partsOf } from "./content";
import { persisted } from "./persisted";
import { attempt } from "./problem";

export type Attachment = Exclude<Part, { type: "text" }>;

/** What every provider takes. */
export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MAX_IMAGE_MB = 5;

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
    if (!IMAGE_TYPES.includes(file.type)) throw new Error(`Its type is ${file.type || "unknown"}.`);
    if (file.size > MAX_IMAGE_MB * 2 ** 20) throw new Error("It is too large.");
    const url = await toDataURL(file);
    attachments.value = [...attachments.value, { type: "image", mediaType: file.type, url, name: file.name }];
  });
}

function toDataURL(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
