import { fromAiSdkSchema, isAiSdkSchema } from "../bridge/ai-sdk-schema.js";
import { isObject } from "../bridge/encode.js";
import { checkedTool } from "../bridge/tools.js";
import { filesOf, textOf, toParts } from "../chat/content.js";
import { AgentError } from "../errors.js";
import { toolContent } from "../tool-content.js";
import type { Schema, StandardSchema } from "../types/schemas.js";
import type { Tool, ToolCallContext } from "../types/tools.js";
import { readOutput } from "./messages/read-content.js";
import { isProviderTool } from "./model/provider-tools.js";

/** What the AI SDK's `tool` and `dynamicTool` return. The rest is checked when it is read. */
interface GivenTool {
  readonly inputSchema: object;
}

/** A tool of AI SDK 5 does not fit this type, so the compiler asks for `sdkVersion`. */
interface GivenNewerTool extends GivenTool {
  readonly toModelOutput?:
    | ((options: { toolCallId: string; input: never; output: never }) => unknown)
    | undefined;
}

interface Options {
  /** Set this for tools of AI SDK 5, whose `toModelOutput` takes the result itself. */
  sdkVersion: 5;
}

interface AiSdkTool {
  description?: unknown;
  inputSchema?: unknown;
  outputSchema?: unknown;
  contextSchema?: unknown;
  strict?: boolean;
  needsApproval?: boolean | ((input: unknown, options: object) => boolean | PromiseLike<boolean>);
  execute?(input: unknown, options: object): unknown;
  toModelOutput?(options: { toolCallId: string; input: unknown; output: unknown }): unknown;
}

/**
 * Converts a record of the AI SDK's tools, for an agent's `tools`. Each key becomes a tool's name. The tools
 * receive the run's `deps` as their `context`, and cannot read `messages`. Throws `invalid_config` for a tool
 * that a provider defines. `options` is needed only for tools of AI SDK 5.
 */
export function fromTools<Given extends Record<keyof Given, GivenNewerTool>>(tools: Given): Tool[];
/**
 * Converts a record of the AI SDK's tools, for an agent's `tools`. Each key becomes a tool's name. The tools
 * receive the run's `deps` as their `context`, and cannot read `messages`. Throws `invalid_config` for a tool
 * that a provider defines. `options` is needed only for tools of AI SDK 5.
 */
export function fromTools<Given extends Record<keyof Given, GivenTool>>(
  tools: Given,
  options: Options,
): Tool[];
export function fromTools(tools: object, options?: Options): Tool[] {
  if (!isObject(tools) || isToolItself(tools)) {
    throw new AgentError("invalid_config", "fromTools takes a record of tools by name, such as { weather }");
  }
  return Object.entries(tools).map(([name, given]) => {
    const tool = checkConvertible(name, given);
    return convertTool(name, options?.sdkVersion === 5 ? fromVersion5(tool) : tool);
  });
}

function fromVersion5(tool: AiSdkTool): AiSdkTool {
  if (!tool.toModelOutput) return tool;
  return { ...tool, toModelOutput: ({ output }) => tool.toModelOutput?.(output as never) };
}

function isToolItself({ inputSchema }: Record<string, unknown>): boolean {
  return inputSchema != null && Object(inputSchema).inputSchema == null;
}

function checkConvertible(name: string, given: unknown): AiSdkTool {
  const refusal = (problem: string) => new AgentError("invalid_config", `tool "${name}": ${problem}`);
  const tool: AiSdkTool = Object(given);
  if (isProviderTool(given)) {
    const advice =
      "if the provider runs it, pass it to fromLanguageModel as { providerTools: [{ definition: tool }] }";
    throw refusal(`a provider defines it, so it cannot be converted: ${advice}`);
  }
  if (tool.inputSchema == null)
    throw refusal("inputSchema is missing, which tools of AI SDK 5 or later have");
  if (typeof tool.description === "function") {
    throw refusal("description must be a string: to vary it, offer other tools from a beforeStep hook");
  }
  if (tool.execute != null && typeof tool.execute !== "function") throw refusal("execute must be a function");
  return tool;
}

function convertTool(name: string, tool: AiSdkTool): Tool {
  const parameters = resolveSchema(tool.inputSchema);
  // `output` would check what `toModelOutput` made of the result, which is not what the schema describes.
  const isOutputChecked = tool.outputSchema != null && !(tool.execute && tool.toModelOutput);
  const converted = {
    name,
    description: (tool.description ?? "") as string,
    parameters,
    $fallbackParameters: withoutValidation(parameters),
    output: isOutputChecked ? resolveSchema(tool.outputSchema) : undefined,
    strict: tool.strict,
    needsApproval: convertApproval(tool),
    execute: tool.execute
      ? (input: unknown, context: ToolCallContext) => execute(tool, input, context)
      : undefined,
  };
  return checkedTool(converted);
}

/** A lazy schema is a function that makes one. ArkType's schemas are functions too. */
function resolveSchema(schema: unknown): Schema {
  return typeof schema === "function" && !("~standard" in schema) ? schema() : (schema as Schema);
}

/** The AI SDK never validates by a bare `jsonSchema()`, so one that the core cannot validate by must still work. */
function withoutValidation(schema: Schema): Schema | undefined {
  if (!isAiSdkSchema(schema) || schema.validate) return undefined;
  return { ...schema, validate: (value: unknown) => ({ success: true, value }) };
}

function convertApproval(tool: AiSdkTool): Tool["needsApproval"] {
  const { needsApproval } = tool;
  if (typeof needsApproval !== "function") return needsApproval;
  return async (input, { deps }) => {
    const options = withUnavailable(await contextOptions(tool, deps), ["messages", "toolCallId"]);
    return needsApproval.call(tool, input, options);
  };
}

async function execute(tool: AiSdkTool, input: unknown, context: ToolCallContext): Promise<unknown> {
  const { callId: toolCallId, signal: abortSignal, deps } = context;
  const options = { toolCallId, abortSignal, ...(await contextOptions(tool, deps)) };
  abortSignal.throwIfAborted();
  const returned = tool.execute?.(input, withUnavailable(options, ["messages"]));
  const output = isAsyncIterable(returned) ? await lastOf(returned, context) : await returned;
  if (!tool.toModelOutput) return output;
  return toResult(await tool.toModelOutput({ toolCallId, input, output }));
}

/** AI SDK 5 and 6 call it `experimental_context`. */
async function contextOptions({ contextSchema }: AiSdkTool, deps: unknown): Promise<object> {
  const context = contextSchema == null ? deps : await validateDeps(resolveSchema(contextSchema), deps);
  return { context, experimental_context: context };
}

async function validateDeps(given: Schema, deps: unknown): Promise<unknown> {
  const schema = isAiSdkSchema(given) ? fromAiSdkSchema(given, "contextSchema") : given;
  const result = await (schema as Partial<StandardSchema>)["~standard"]?.validate(deps);
  if (!result) return deps;
  if (!result.issues) return result.value;
  // The model reads this error, and an issue may quote a secret from `deps`.
  throw new Error("the run's deps do not match this tool's contextSchema");
}

/** Reading one of `names` throws, since a tool that decided by an empty stand-in would go wrong unnoticed. */
function withUnavailable(options: object, names: string[]): object {
  for (const name of names) {
    Object.defineProperty(options, name, {
      get() {
        throw new Error(`fromTools cannot give a tool "${name}": pass what the tool needs in the run's deps`);
      },
    });
  }
  return options;
}

function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return Symbol.asyncIterator in Object(value);
}

/** As in the AI SDK, what a generator returns is ignored. */
async function lastOf(outputs: AsyncIterable<unknown>, context: ToolCallContext): Promise<unknown> {
  let last: unknown;
  for await (last of outputs) {
    context.signal.throwIfAborted();
    context.progress(last);
  }
  return last;
}

/** Throws an error output, since that is how a tool reports one. */
function toResult(modelOutput: unknown): unknown {
  const { content, isError } = readOutput(modelOutput, "toModelOutput()");
  const parts = toParts(content);
  if (isError) throw new Error(textOf(parts));
  return filesOf(parts).length > 0 ? toolContent(parts) : textOf(parts);
}
