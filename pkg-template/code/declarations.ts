// Tells a model of tools as TypeScript declarations.

import { fromAiSdkSchema, isAiSdkSchema } from "../bridge/ai-sdk-schema.js";
import { definedTool } from "../bridge/tools.js";
import type { JsonSchema } from "../types/schemas.js";
import type { Tool } from "../types/tools.js";
import { comment, propertyName, TypeWriter } from "./type-writer.js";

type Converter = (options: object) => JsonSchema;
type WithConverters = { "~standard"?: { jsonSchema: { input: Converter; output?: Converter } } };

export function declareTools(tools: Tool[]): string {
  const writer = new TypeWriter();
  const methods = tools.map((tool) => {
    const { name, description = "", parameters } = definedTool(tool);
    const args = writer.write(JSON.parse(parameters), name, "  ");
    const result = writer.write(outputSchema(tool), `${name}_result`, "  ");
    return `${comment(description, "  ")}  ${propertyName(name)}(args: ${args}): Promise<${result}>;\n`;
  });
  return [...writer.aliases(), `declare const tools: {\n${methods.join("")}};`].join("\n");
}

/** Describes the result after the schema's transforms. The result is unknown if those have no JSON Schema form. */
function outputSchema({ output = {} }: Tool): JsonSchema {
  const schema = isAiSdkSchema(output) ? fromAiSdkSchema(output, "output") : output;
  const converters = (schema as WithConverters)["~standard"]?.jsonSchema;
  if (!converters) return schema as JsonSchema;
  try {
    return (converters.output ?? converters.input)({ target: "draft-2020-12" });
  } catch {
    return {};
  }
}
