// Turns a request into the options of `doStream`.

import type { ChatRequest, ToolChoice } from "../../types/models.js";
import { withContainer } from "./container.js";
import { toResponseFormat } from "./output.js";
import { toPrompt } from "./prompt.js";
import { toSpec } from "./provider-tools.js";
import type { Metadata, Version } from "./specification.js";

/** What is read of the caller's own call options. */
export interface Defaults {
  tools?: unknown[];
  headers?: Record<string, string | undefined>;
  providerOptions?: Metadata;
}

export function toCall(request: ChatRequest, defaults: Defaults, version: Version) {
  const ownTools = request.tools.map(({ name, description, parameters, strict }) => {
    return { type: "function", name, description, inputSchema: parameters, ...(strict && { strict }) };
  });
  const providerTools = (request.providerTools ?? []).map((definition) => {
    return toSpec(definition, version, "each definition in providerTools");
  });
  const tools = [...ownTools, ...providerTools, ...(defaults.tools ?? [])];
  const hasTools = tools.length > 0;
  const isStored = !Object.values(defaults.providerOptions ?? {}).some((options) => options?.store === false);
  const { prompt, prefix } = toPrompt(request.messages, tools, version, isStored);
  const settings = {
    prompt,
    tools: hasTools ? tools : undefined,
    toolChoice: hasTools ? toToolChoice(request.toolChoice) : undefined,
    temperature: request.temperature,
    topP: request.topP,
    stopSequences: request.stopSequences,
    seed: request.seed,
    maxOutputTokens: request.maxTokens,
    reasoning: request.reasoning,
    responseFormat: request.outputSchema && toResponseFormat(request.outputSchema),
    providerOptions: withContainer(defaults.providerOptions, request.messages, tools),
  };
  const given = Object.entries(settings).filter(([, value]) => value !== undefined);
  return { call: { ...defaults, ...Object.fromEntries(given) }, prefix };
}

function toToolChoice(choice: ToolChoice = "auto"): object {
  return typeof choice === "string" ? { type: choice } : { type: "tool", toolName: choice.name };
}
