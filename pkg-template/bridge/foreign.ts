// Recognises other libraries' tools and messages, to name their converter. The core would refuse all of these
// too, but could only say which field it does not know.

import { AgentError } from "../errors.js";
import { encode, isObject } from "./encode.js";

const AI_SDK = `the AI SDK's form: convert such messages with fromModelMessages from "agentfold/ai-sdk"`;
const OPENAI = `OpenAI's form: convert such messages with fromOpenAIMessages from "agentfold/openai"`;
const USE_CHAT = `the form of a UIMessage: use the AI SDK's convertToModelMessages, then fromModelMessages from "agentfold/ai-sdk"`;

/** Each pattern is for a field's name, or for `role` or `type` with its value. */
const SIGNS: [RegExp, string][] = [
  [/^(providerOptions|image|filename|type=(reasoning|tool-(call|result|approval-\w+)))$/, AI_SDK],
  [/^(tool_calls|tool_call_id|function_call|refusal|annotations|reasoning_content|file)$/, OPENAI],
  [/^(role=(developer|function)|type=(image_url|input_audio))$/, OPENAI],
  [/^parts$/, USE_CHAT],
];

/** `value` stands where a tool or a list of tools should. */
export function refuseForeignTools(value: unknown): void {
  if (!isObject(value) || value.parameters != null) return;
  const advice = `convert the AI SDK's tools with fromTools({ name: tool }) from "agentfold/ai-sdk"`;
  if (value.inputSchema != null) {
    throw new AgentError("invalid_config", `found inputSchema in place of parameters: ${advice}`);
  }
  if (Object.values(value).some((tool) => isObject(tool) && tool.inputSchema != null)) {
    throw new AgentError("invalid_config", `found a record of tools that have an inputSchema: ${advice}`);
  }
}

/** As `encode`, which goes first because it refuses cycles and getters that throw. */
export function encodeMessages(value: unknown, path: string): string {
  const json = encode(value, "invalid_input", undefined, path);
  refuseForeignMessages(value, path);
  return json;
}

/** `value` is a message, or a list of messages or parts. */
export function refuseForeignMessages(value: unknown, path: string): void {
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) refuseForeignMessages(item, `${path}[${index}]`);
    return;
  }
  // With `toJSON`, the core gets other fields than these.
  if (!isObject(value) || value.toJSON) return;
  const { role, content } = value;
  for (const key of Object.keys(value)) {
    const form = formOf(value, key);
    if (form) throw new AgentError("invalid_input", `${path}.${key} belongs to ${form}`);
  }
  if (!role || !Array.isArray(content)) return;
  refuseForeignMessages(content, `${path}.content`);
  if (role === "assistant") {
    throw new AgentError(
      "invalid_input",
      `${path}.content must be a string. An array is ${AI_SDK}. Or it is ${OPENAI}`,
    );
  }
}

function formOf(fields: Record<string, unknown>, key: string): string | undefined {
  const value = fields[key];
  if (value == null) return undefined;
  if (key === "name" && fields.role) return OPENAI;
  if (key === "data" && isAiSdkFileData(value)) return AI_SDK;
  const sign = (key === "role" || key === "type") && typeof value === "string" ? `${key}=${value}` : key;
  return SIGNS.find(([pattern]) => pattern.test(sign))?.[1];
}

function isAiSdkFileData(data: unknown): boolean {
  return data instanceof URL ? data.protocol !== "data:" : isObject(data) && "type" in data && !data.toJSON;
}
