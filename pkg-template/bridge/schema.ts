// Describes a schema to the core: its JSON Schema, and a Standard Schema's own validation.

import { AgentError } from "../errors.js";
import type { StandardIssue, StandardSchema } from "../types/schemas.js";
import { fromAiSdkSchema, isAiSdkSchema } from "./ai-sdk-schema.js";
import { core, enter } from "./core.js";
import { encode } from "./encode.js";
import { type Envelope, type Handler, open } from "./handler.js";
import { encodeResult } from "./results.js";

interface SchemaSpec {
  json: string;
  validate?: Handler<Envelope>;
}

const outputSpecs = new WeakMap<object, SchemaSpec>();

/** An agent's `output`, which is converted and checked the first time that it is seen. */
export function outputSpec(schema: object): SchemaSpec {
  const known = outputSpecs.get(schema);
  if (known) return known;
  const spec = schemaSpec(schema, "output", true);
  if (!spec.validate) enter(core(), (instance) => instance.checkOutput(spec.json));
  outputSpecs.set(schema, spec);
  return spec;
}

/** `isShown` says whether a model sees the schema. If not, it need not have a JSON form. */
export function schemaSpec(given: unknown, field: string, isShown: boolean): SchemaSpec {
  const schema = isAiSdkSchema(given) ? fromAiSdkSchema(given, field) : given;
  const standard = (schema as Partial<StandardSchema> | undefined)?.["~standard"];
  if (!standard) return { json: encode(schema, "invalid_config", undefined, field) };
  if (typeof standard.jsonSchema?.input !== "function") {
    const advice = "use zod 4.2 or later, arktype, or valibot through toStandardJsonSchema";
    throw new AgentError("invalid_config", `${field} is a Standard Schema without jsonSchema: ${advice}`);
  }
  return {
    json: isShown ? toJsonSchema(standard, field) : "{}",
    async validate(envelope, { table }) {
      const result = await standard.validate(open(envelope, table));
      if (!result.issues) return encodeResult(result.value, table);
      return JSON.stringify({ issues: Array.from(result.issues, plainIssue) });
    },
  };
}

function toJsonSchema(standard: StandardSchema["~standard"], field: string): string {
  try {
    // Some servers refuse `$schema`, and none needs it.
    const { $schema, ...schema } = standard.jsonSchema.input({ target: "draft-2020-12" });
    return JSON.stringify(schema);
  } catch (cause) {
    throw new AgentError("invalid_config", `${field} has no JSON Schema form: ${cause}`, { cause });
  }
}

function plainIssue({ message, path = [] }: StandardIssue) {
  return { message, path: Array.from(path, (step) => (typeof step === "object" ? step.key : step)) };
}
