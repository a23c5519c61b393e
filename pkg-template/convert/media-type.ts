// Other libraries let a file's media type be missing or vague, and a data URL needs an exact one.

import type { FilePart } from "../chat/content.js";

const UNKNOWN = "application/octet-stream";

/** Each has a pattern for the first bytes, read as Latin-1, and one for the end of a name. */
const KNOWN_TYPES = [
  { type: "image/png", start: /^\x89PNG/, ending: /\.png$/i },
  { type: "image/jpeg", start: /^\xff\xd8\xff/, ending: /\.jpe?g$/i },
  { type: "image/gif", start: /^GIF8/, ending: /\.gif$/i },
  { type: "image/webp", start: /^RIFF.{4}WEBP/s, ending: /\.webp$/i },
  { type: "audio/wav", start: /^RIFF.{4}WAVE/s, ending: /\.wav$/i },
  { type: "audio/mpeg", start: /^ID3/, ending: /\.mp3$/i },
  { type: "application/pdf", start: /^%PDF-/, ending: /\.pdf$/i },
  { type: "text/plain", ending: /\.txt$/i },
];

type Clues = Pick<FilePart, "data" | "url" | "name">;

/** An exact type is kept. `image` and `image/*` say only the family, which a detected type must belong to. */
export function settleMediaType(given: string | undefined, clues: Clues): string {
  const [family, subtype = "*"] = given ? given.split("/") : [];
  if (given && subtype !== "*") return given;
  const detected = detect(clues);
  if (!family || family === "*") return detected ?? UNKNOWN;
  return detected?.startsWith(`${family}/`) ? detected : `${family}/*`;
}

function detect({ data, url, name }: Clues): string | undefined {
  const firstBytes = typeof data === "string" ? atob(data.slice(0, 16)) : "";
  const fileName = name ?? url?.split(/[?#]/)[0] ?? "";
  const known =
    KNOWN_TYPES.find(({ start }) => start?.test(firstBytes)) ??
    KNOWN_TYPES.find(({ ending }) => ending.test(fileName));
  return known?.type;
}
