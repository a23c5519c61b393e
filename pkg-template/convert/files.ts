// Brings an image or a file to one form: a media type, with either base64 or a URL that holds no data.

import { encode } from "../bridge/encode.js";
import { type FilePart, filePart } from "../chat/content.js";
import { malformed } from "../chat/shape.js";
import { AgentError } from "../errors.js";
import { settleMediaType } from "./media-type.js";

/** What a message says about a file, apart from its content. */
interface Described {
  mediaType?: string;
  name?: string;
}

const URL_SCHEME = /^[a-z][a-z\d+.-]*:/i;
const NOT_BASE64 = /[^a-zA-Z\d+/]/;

/** `source` is bytes, base64, a data URL, or any other URL as a string or an object. */
export function readFile(source: unknown, path: string, described: Described): FilePart {
  const text = asText(source);
  if (typeof text !== "string") throw malformed(path, "bytes, base64 or a URL");
  if (text.startsWith("data:")) return readDataUrl(text, path, described);
  if (URL_SCHEME.test(text)) return describedFile({ url: text }, described);
  return describedFile({ data: standardBase64(text, path) }, described);
}

/** A file of agentfold's own, which may hold bytes, a data URL or a vague type. */
export function settleFile(part: FilePart, path: string): FilePart {
  const field = part.url == null ? "data" : "url";
  const isVagueImage = part.type === "image" && !part.mediaType?.startsWith("image/");
  const mediaType = isVagueImage ? "image/*" : part.mediaType;
  return readFile(part[field], `${path}.${field}`, { mediaType, name: part.name });
}

export function uploadedFileRefusal(path: string): AgentError {
  const advice = "agentfold cannot refer to an upload, so give the file's bytes or its URL";
  return new AgentError("invalid_input", `${path} is the id of a file at a provider: ${advice}`);
}

function readDataUrl(url: string, path: string, described: Described): FilePart {
  const comma = url.indexOf(",");
  if (comma < 0) throw malformed(path, "a data URL with a comma before its data");
  const [ownType, ...parameters] = url.slice("data:".length, comma).split(";");
  const body = url.slice(comma + 1);
  const data = parameters.includes("base64") ? standardBase64(body, path) : percentEncodedToBase64(body);
  return describedFile({ data }, { ...described, mediaType: ownType || described.mediaType });
}

function describedFile(source: Pick<FilePart, "data" | "url">, { mediaType, name }: Described): FilePart {
  const file = name == null ? source : { ...source, name };
  return filePart(settleMediaType(mediaType, file), file);
}

/** Drops line breaks, and turns the URL-safe alphabet into the standard one, padded. */
function standardBase64(text: string, path: string): string {
  const digits = text
    .replace(/[\r\n]/g, "")
    .replace(/==?$/, "")
    .replaceAll("-", "+")
    .replaceAll("_", "/");
  if (NOT_BASE64.test(digits) || digits.length % 4 === 1)
    throw malformed(path, "valid base64 or an absolute URL");
  return digits.padEnd(Math.ceil(digits.length / 4) * 4, "=");
}

/** `decodeURIComponent` would refuse bytes that are not UTF-8. */
function percentEncodedToBase64(body: string): string {
  const ascii = body.replace(/\P{ASCII}+/gu, encodeURIComponent);
  return btoa(ascii.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))));
}

/** By its tag, which holds across realms. A `Buffer` is a `Uint8Array`. */
function isBytes(value: unknown): value is Uint8Array | ArrayBuffer {
  return ["Uint8Array", "ArrayBuffer"].includes(Object(value)[Symbol.toStringTag]);
}

/** A `URL` becomes its address, and bytes become base64. Anything else stays as it is. */
function asText(source: unknown): unknown {
  if (source instanceof URL) return source.href;
  return isBytes(source) ? JSON.parse(encode(source, "invalid_input")) : source;
}
