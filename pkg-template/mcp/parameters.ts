// MCP allows schemas that model providers refuse, and with one such tool they refuse the whole request.

import { isObject } from "../bridge/encode.js";
import type { JsonSchema } from "../types/schemas.js";

/**
 * Some providers refuse `$schema`, and some an object without `properties`. OpenAI and Anthropic refuse a
 * combinator at the root: the model reads it in the description instead, and the server enforces it.
 */
export function toParameters(inputSchema: JsonSchema): JsonSchema {
  const { $schema, anyOf, oneOf, allOf, not, ...schema } = inputSchema;
  const members = [anyOf, oneOf, allOf].flat().filter(isObject);
  const properties = { ...joinProperties(members), ...Object(schema.properties) };
  const parameters = { ...schema, type: "object", properties };
  if (!(anyOf || oneOf || allOf || not)) return parameters;
  const combinators = JSON.stringify({ anyOf, oneOf, allOf, not });
  return { ...parameters, description: `${schema.description ?? ""} ${combinators}`.trim() };
}

/** A property that several members have may be as any of them has it. */
function joinProperties(members: Record<string, unknown>[]): Record<string, unknown> {
  const forms = new Map<string, unknown[]>();
  for (const [name, form] of members.flatMap((member) => Object.entries(member.properties ?? {}))) {
    forms.set(name, [...(forms.get(name) ?? []), form]);
  }
  const joined = [...forms].map(([name, anyOf]) => [name, anyOf.length > 1 ? { anyOf } : anyOf[0]]);
  return Object.fromEntries(joined);
}
