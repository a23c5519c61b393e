// Reads an image that is to be attached. One that a provider refuses would fail every later message too.

import type { Attachment } from "./content";

/** How a file of each type starts, since its name can say anything. These are the types that every provider takes. */
const SIGNATURES = {
  "image/png": /^.PNG/s,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8/,
  "image/webp": /^RIFF.{4}WEBP/s,
};
const SIGNATURE_BYTES = 12;

export const IMAGE_TYPES = Object.keys(SIGNATURES);
export const MAX_IMAGE_MB = 5;

/** Throws the reason, if the file cannot be used. */
export async function readImage(file: File): Promise<Attachment> {
  if (file.size === 0) throw new Error("It is empty.");
  if (file.size > MAX_IMAGE_MB * 2 ** 20) throw new Error("It is too large.");
  const mediaType = await detectType(file);
  if (!mediaType) throw new Error("Its content is not an image of those types.");
  const image = new Blob([file], { type: mediaType });
  if (!(await canDecode(image))) throw new Error("It is damaged.");
  return { type: "image", mediaType, url: await toDataURL(image), name: file.name };
}

async function detectType(file: File): Promise<string | undefined> {
  const bytes = new Uint8Array(await file.slice(0, SIGNATURE_BYTES).arrayBuffer());
  const start = String.fromCharCode(...bytes);
  return Object.entries(SIGNATURES).find(([, signature]) => signature.test(start))?.[0];
}

async function canDecode(image: Blob): Promise<boolean> {
  const bitmap = await createImageBitmap(image).catch(() => undefined);
  bitmap?.close();
  return bitmap !== undefined;
}

function toDataURL(image: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(image);
  });
}
