// Fits an `output` schema to what providers take. This only steers the model: the core checks the reply against
// the schema as the caller wrote it.

import { isObject } from "../../bridge/encode.js";
import type { JsonSchema } from "../../types/schemas.js";

const SCHEMA_MAPS = ["properties", "$defs", "definitions"];
/** Without `allOf`, whose members would shut out each other's properties if they were closed. */
const SUBSCHEMAS = ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf"];

export function toResponseFormat(schema: JsonSchema): object {
  return { type: "json", schema: closed(schema.type === "object" ? schema : wrapped(schema)) };
}

/** Most providers take only an object. The core knows to look for the answer under `value`. */
function wrapped(schema: JsonSchema): JsonSchema {
  const { $defs, definitions, ...value } = JSON.parse(JSON.stringify(schema), withReferenceMoved);
  return { type: "object", properties: { value }, required: ["value"], $defs, definitions };
}

/** The definitions stay at the root, and all else moves down. */
function withReferenceMoved(key: string, member: unknown): unknown {
  if (key !== "$ref" || typeof member !== "string") return member;
  return member.replace(/^#(?!\/(\$defs|definitions)\/)/, "#/properties/value");
}

/** Providers count on the AI SDK to forbid other properties, as strict modes demand. */
function closed(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(closed);
  if (!isObject(schema)) return schema;
  const copy = { ...schema };
  for (const keyword of SUBSCHEMAS) {
    if (keyword in schema) copy[keyword] = closed(schema[keyword]);
  }
  for (const keyword of SCHEMA_MAPS) {
    const members = schema[keyword];
    if (!isObject(members)) continue;
    copy[keyword] = Object.fromEntries(
      Object.entries(members).map(([name, member]) => [name, closed(member)]),
    );
  }
  if (schema.properties) copy.additionalProperties ??= false;
  return copy;
}
