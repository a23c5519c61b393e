// Turns a request into the options of `doStream`.

import type { ChatRequest, ToolChoice } from "../../types/models.js";
import { toResponseFormat } from "./output.js";
import { toPrompt } from "./prompt.js";
import type { Version } from "./specification.js";

export function toCall(request: ChatRequest, defaults: { tools?: unknown[] }, version: Version): object {
  const ownTools = request.tools.map(({ name, description, parameters }) => {
    return { type: "function", name, description, inputSchema: parameters };
  });
  const tools = [...ownTools, ...(defaults.tools ?? [])];
  const hasTools = tools.length > 0;
  const settings = {
    prompt: toPrompt(request.messages, version),
    tools: hasTools ? tools : undefined,
    toolChoice: hasTools ? toToolChoice(request.toolChoice) : undefined,
    temperature: request.temperature,
    maxOutputTokens: request.maxTokens,
    reasoning: request.reasoning,
    responseFormat: request.outputSchema && toResponseFormat(request.outputSchema),
  };
  const given = Object.entries(settings).filter(([, value]) => value !== undefined);
  return { ...defaults, ...Object.fromEntries(given) };
}

function toToolChoice(choice: ToolChoice = "auto"): object {
  return typeof choice === "string" ? { type: choice } : { type: "tool", toolName: choice.name };
}
