// Reads the documents that `add` is given.

import { encode, isObject } from "../bridge/encode.js";
import { AgentError } from "../errors.js";
import type { VectorSpace } from "./backend.js";
import {
  anyString,
  type Check,
  checkFields,
  filledString,
  labels,
  listOf,
  mustBe,
  optional,
  vector,
} from "./checks.js";
import type { MemoryDocument } from "./types.js";

export interface GivenDocument {
  /** It shares nothing with the caller's object. */
  document: MemoryDocument;
  vector: Float32Array | undefined;
}

const jsonObject: Check<Record<string, unknown>> = (value, path) => {
  const copy: unknown = JSON.parse(encode(value, "invalid_input", undefined, path));
  return isObject(copy) ? copy : mustBe(path, "an object");
};

const moment: Check<number> = (value, path) => {
  const isMoment = value instanceof Date || typeof value === "number";
  const milliseconds = isMoment ? new Date(value).getTime() : Number.NaN;
  return Number.isNaN(milliseconds) ? mustBe(path, "a Date, or milliseconds since 1970") : milliseconds;
};

const FIELDS = {
  id: filledString,
  text: anyString,
  title: optional(anyString),
  url: optional(anyString),
  metadata: optional(jsonObject),
  scopes: optional(labels),
  vector: optional(vector),
  expiresAt: optional(moment),
};

const givenDocument: Check<GivenDocument> = (value, path) => {
  const { id, text, scopes = [], vector, ...details } = checkFields(value, path, FIELDS);
  if (!vector && !/\S/.test(text)) {
    throw new AgentError("invalid_input", `${path}.text is blank, in the document ${JSON.stringify(id)}`);
  }
  const present = Object.entries(details).filter(([, detail]) => detail !== undefined);
  return { document: { id, text, scopes, ...Object.fromEntries(present) }, vector };
};

/** Of two with the same id, the later one counts, as it would in two calls. */
export function checkDocuments(documents: unknown): GivenDocument[] {
  const given = listOf(givenDocument)(documents, "documents");
  return [...new Map(given.map((it) => [it.document.id, it])).values()];
}

/** The caller's own vectors must all be as long as those of `model` that are `stored`, or else as the first. */
export function checkDimensions(given: GivenDocument[], model: string, stored: VectorSpace[]): void {
  const known = stored.filter((space) => space.model === model).map(({ dimensions }) => dimensions);
  for (const { document, vector } of given) {
    if (!vector || known.includes(vector.length)) continue;
    if (known.length > 0) {
      const problem = `has ${vector.length} dimensions, and the others have ${known[0]}`;
      throw new AgentError("invalid_input", `the vector of ${JSON.stringify(document.id)} ${problem}`);
    }
    known.push(vector.length);
  }
}
