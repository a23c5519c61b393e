// The files that a model makes, out of its stream and back into a prompt.

import { type FilePart, filePart } from "../../chat/content.js";
import { settleMediaType } from "../../convert/media-type.js";
import type { MadeFilePart, PromptPart, ResultPart, Version } from "./specification.js";

export function readMadeFile({ mediaType, data: given }: MadeFilePart): FilePart {
  if (typeof given === "string" || !("type" in given)) return filePart(mediaType, { data: given });
  return filePart(mediaType, given.type === "url" ? { url: String(given.url) } : { data: given.data });
}

/** Gemini's drafts of an image are a part of its reasoning. */
export function isDraft({ providerMetadata = {} }: MadeFilePart): boolean {
  return Object.values(providerMetadata).some((fields) => fields?.thought === true);
}

/** OpenAI's package gives the image of that tool as its result, without a media type. */
export function generatedImageData(toolName: unknown, result: unknown): unknown {
  return toolName === "image_generation" ? Object(result).result : undefined;
}

export function readGeneratedImage({ toolName, result }: ResultPart): FilePart | undefined {
  const data = generatedImageData(toolName, result);
  if (typeof data !== "string" || !data) return undefined;
  return filePart(settleMediaType("image/*", { data }), { data });
}

export function writeMadeFile({ mediaType, data, url }: FilePart, version: Version): PromptPart {
  if (version !== "v4") return { type: "file", mediaType, data: url ? new URL(url) : data };
  return { type: "file", mediaType, data: url ? { type: "url", url: new URL(url) } : { type: "data", data } };
}
