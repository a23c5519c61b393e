// What the AI SDK's `jsonSchema` and `zodSchema` make. Taken for plain data, it would pass for the shorthand.

import { AgentError } from "../errors.js";
import type { JsonSchema, Schema, StandardIssue, StandardResult } from "../types/schemas.js";

const MARK = Symbol.for("vercel.ai.schema");

/** Zod's has `issues`, and their JSON as its message. */
type Failure = { message?: string; issues?: StandardIssue[] };

type Verdict = { success: true; value: unknown } | { success: false; error?: Failure };

interface AiSdkSchema {
  readonly jsonSchema: JsonSchema;
  validate?(value: unknown): Verdict | PromiseLike<Verdict>;
}

export function isAiSdkSchema(value: unknown): value is AiSdkSchema {
  return typeof value === "object" && value !== null && MARK in value;
}

/** With a `validate` of its own it becomes a Standard Schema, and otherwise a JSON Schema. */
export function fromAiSdkSchema(schema: AiSdkSchema, field: string): Schema {
  const { jsonSchema } = schema;
  if (typeof jsonSchema?.then === "function") {
    throw new AgentError("invalid_config", `${field} has a promise as its jsonSchema: await that first`);
  }
  if (field === "parameters" && jsonSchema?.type !== "object") {
    throw new AgentError("invalid_config", 'parameters.jsonSchema must have type: "object"');
  }
  if (!schema.validate) return jsonSchema;

  async function validate(value: unknown): Promise<StandardResult<unknown>> {
    const verdict = await schema.validate?.(value);
    if (verdict?.success) return { value: verdict.value };
    const { message = "it is not valid", issues } = verdict?.error ?? {};
    return { issues: Array.isArray(issues) && issues.length > 0 ? issues : [{ message }] };
  }
  return { "~standard": { validate, jsonSchema: { input: () => jsonSchema } } };
}
