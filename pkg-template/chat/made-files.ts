// The files that a model made, as a client gets them.

import type { Part } from "../types/messages.js";
import { type FilePart, filePart, filesOf } from "./content.js";

/** A browser runs no script of the page's origin for these, as it does for HTML, SVG and any other XML. */
const INERT_TYPE =
  /^(image\/(png|jpeg|gif|webp|avif|heic|heif|bmp)|(audio|video)\/[\w.-]+|text\/(plain|csv|markdown)|application\/(pdf|json))$/;

const DATA_URL_START = /^data:[^,]*;base64,/i;

/** A UI opens a file by its type and its URL. So any other type is only a download, and any other scheme is left out. */
export function showFiles(parts: Part[] = []): FilePart[] {
  return filesOf(parts).flatMap(({ mediaType, data, url, name }) => {
    const source = url === undefined ? { data } : sourceAt(url);
    if (!source) return [];
    return [filePart(inertType(mediaType), name === undefined ? source : { ...source, name })];
  });
}

/** A data URL has a type of its own, which is not the one that was checked. */
function sourceAt(url: string): Pick<FilePart, "data" | "url"> | undefined {
  if (/^https?:\/\//i.test(url)) return { url };
  const data = base64Of(url);
  return data === undefined ? undefined : { data };
}

export function base64Of(url: string): string | undefined {
  const [start] = DATA_URL_START.exec(url) ?? [];
  return start === undefined ? undefined : url.slice(start.length);
}

/** Raw audio has its rate in a parameter. */
function inertType(mediaType: string): string {
  const [essence = "", ...parameters] = mediaType.split(";").map((piece) => piece.trim());
  if (!INERT_TYPE.test(essence.toLowerCase())) return "application/octet-stream";
  return [essence.toLowerCase(), ...parameters.filter((it) => /^[\w-]+=[\w.-]+$/.test(it))].join(";");
}
