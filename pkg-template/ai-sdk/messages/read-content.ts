// Reads the parts of a user's message and the output of a tool, as AI SDK 5, 6 and 7 write them.

import { type Fields, isObject } from "../../bridge/encode.js";
import { stringify } from "../../bridge/stringify.js";
import type { FilePart } from "../../chat/content.js";
import { object, objects, optionalText, text } from "../../chat/shape.js";
import { readFile, uploadedFileRefusal } from "../../convert/files.js";
import { notOneOf } from "../../convert/incoming.js";
import type { Part, ToolMessage } from "../../types/messages.js";

type ResultFields = Pick<ToolMessage, "content" | "isError">;

export function readOutput(given: unknown, path: string): ResultFields {
  const { type, value, reason } = object(given, path);
  switch (type) {
    case "text":
      return { content: text(value, `${path}.value`) };
    case "json":
      return { content: stringify(value) };
    case "error-text":
      return { content: text(value, `${path}.value`), isError: true };
    case "error-json":
      return { content: stringify(value), isError: true };
    case "execution-denied":
      return denial(optionalText(reason, `${path}.reason`));
    case "content":
      return { content: readParts(value, `${path}.value`) };
    default:
      throw notOneOf(`${path}.type`, "text, json, error-text, error-json, execution-denied, content", type);
  }
}

/** In the words that a run uses for a call that it was told to deny. */
export function denial(reason = ""): ResultFields {
  return { content: `This call was denied. ${reason}`.trimEnd(), isError: true };
}

export function readParts(parts: unknown, path: string): Part[] {
  return objects(parts, path).flatMap((part, index) => readPart(part, `${path}[${index}]`) ?? []);
}

function readPart(part: Fields, path: string): Part | undefined {
  switch (part.type) {
    case "text":
      return { type: "text", text: text(part.text, `${path}.text`) };
    case "image":
      return readFilePart(part, "image", path, "image/*");
    case "image-data":
      return readFilePart(part, "data", path, "image/*");
    case "image-url":
      return readFilePart(part, "url", path, "image/*");
    case "file":
    case "file-data":
    case "media":
      return readFilePart(part, "data", path);
    case "file-url":
      return readFilePart(part, "url", path);
    case "file-id":
    case "file-reference":
    case "image-file-id":
    case "image-file-reference":
      throw uploadedFileRefusal(path);
    case "custom":
      // It holds nothing but `providerOptions`.
      return undefined;
    default:
      throw notOneOf(`${path}.type`, "text, image, file", part.type);
  }
}

export function readFilePart(part: Fields, field: string, path: string, defaultType?: string): FilePart {
  const mediaType = optionalText(part.mediaType, `${path}.mediaType`) ?? defaultType;
  const name = optionalText(part.filename, `${path}.filename`);
  const sourcePath = `${path}.${field}`;
  return readFile(untagged(part[field], sourcePath), sourcePath, { mediaType, name });
}

/** AI SDK 7 may wrap a file's content in an object that names its kind. */
function untagged(source: unknown, path: string): unknown {
  if (!isObject(source)) return source;
  if (source.type === "data") return source.data;
  if (source.type === "url") return source.originalUrl ?? source.url;
  if (source.type === "text") return new TextEncoder().encode(text(source.text, `${path}.text`));
  if (source.type === "reference" || isIdByProvider(source)) throw uploadedFileRefusal(path);
  return source;
}

/** Such as `{ openai: "file-1" }`. Bytes have numbers as their values, and a `URL` has no values. */
function isIdByProvider(source: Fields): boolean {
  return (
    !ArrayBuffer.isView(source) && Object.values(source).some((id) => typeof id === "string" && !source.type)
  );
}
