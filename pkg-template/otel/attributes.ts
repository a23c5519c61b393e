// Our vocabulary, under the names of the OpenTelemetry GenAI conventions.

import { type Attributes, type Span, SpanStatusCode } from "@opentelemetry/api";
import type { FinishReason, Message, Part, ProviderCall, ResponseInfo, Usage } from "../types/messages.js";
import type { Protocol } from "../types/models.js";

/** As the core writes it. An adapter has only an id. */
export interface RequestStart {
  id: string;
  protocol?: Protocol;
  model?: string;
  baseURL?: string;
  messages?: Message[];
}

export interface RequestEnd {
  finishReason?: FinishReason;
  message?: Message;
  response?: ResponseInfo;
  error?: Failure;
}

export interface Failure {
  code: string;
  message?: string;
  status?: number;
  requestId?: string;
}

/** The conventions name the API's flavour here, whoever serves it. */
const PROVIDERS: Record<Protocol, string> = {
  "openai-compat": "openai",
  "openai-responses": "openai",
  anthropic: "anthropic",
  gemini: "gcp.gemini",
};

const ORIGIN = /^(https?):\/\/(\[[^\]]*\]|[^:/]+)(?::(\d+))?/;

export function requestAttributes({ id, protocol, model, baseURL, messages }: RequestStart): Attributes {
  return {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": protocol ? PROVIDERS[protocol] : id,
    "gen_ai.request.model": model ?? id,
    "agentfold.model.id": id,
    "gen_ai.input.messages": messages && JSON.stringify(messages.map((message) => toConvention(message))),
    ...serverAttributes(baseURL),
  };
}

/** A page's base URL can be a path alone. */
function serverAttributes(baseURL = ""): Attributes {
  const [, scheme, host, port] = ORIGIN.exec(baseURL) ?? [];
  if (!host) return {};
  const defaultPort = scheme === "https" ? 443 : 80;
  return { "server.address": host.replace(/[[\]]/g, ""), "server.port": Number(port ?? defaultPort) };
}

export function replyAttributes(
  { finishReason, message, response }: RequestEnd,
  providerCalls: ProviderCall[],
): Attributes {
  const reason = finishReason === "tool_calls" ? "tool_call" : finishReason;
  const output = message && [{ ...toConvention(message, providerCalls), finish_reason: reason }];
  return {
    "gen_ai.response.id": response?.id,
    "gen_ai.response.model": response?.model,
    "agentfold.request_id": response?.requestId,
    "gen_ai.response.finish_reasons": reason && [reason],
    "gen_ai.output.messages": output && JSON.stringify(output),
  };
}

export function usageAttributes(usage: Usage): Attributes {
  return {
    "gen_ai.usage.input_tokens": usage.input,
    "gen_ai.usage.output_tokens": usage.output,
    "gen_ai.usage.cache_read.input_tokens": usage.cacheRead,
    "gen_ai.usage.cache_write.input_tokens": usage.cacheWrite,
    "gen_ai.usage.reasoning.output_tokens": usage.reasoning,
    "agentfold.cost": usage.cost,
  };
}

/** An error's text counts as content, since providers and tools quote what they were sent. */
export function markFailed(
  span: Span,
  { code, message, status, requestId }: Failure,
  withText: boolean,
): void {
  span.setAttributes({
    "error.type": code,
    "http.response.status_code": status,
    "agentfold.request_id": requestId,
  });
  span.setStatus({ code: SpanStatusCode.ERROR, message: withText ? message : undefined });
}

function toConvention(
  message: Message,
  providerCalls: ProviderCall[] = [],
): { role: string; parts: object[] } {
  const { role, content } = message;
  if (role === "tool") {
    const response = typeof content === "string" ? content : toConventionParts(content);
    return { role, parts: [{ type: "tool_call_response", id: message.toolCallId, response }] };
  }
  if (role !== "assistant") return { role, parts: toConventionParts(content) };
  const { reasoning, toolCalls = [], files = [] } = message;
  const calls = toolCalls.map(({ id, name, args }) => ({ type: "tool_call", id, name, arguments: args }));
  const thought = reasoning ? [{ type: "reasoning", content: reasoning }] : [];
  const served = providerCalls.map(toServerCall);
  return {
    role,
    parts: [...thought, ...served, ...toConventionParts(content), ...toConventionParts(files), ...calls],
  };
}

function toServerCall({ id, name, args }: ProviderCall): object {
  return { type: "server_tool_call", id, name, server_tool_call: { type: name, arguments: args } };
}

/** A file's bytes would burst a span, so it is only named. */
function toConventionParts(content: string | Part[]): object[] {
  if (typeof content === "string") return content ? [{ type: "text", content }] : [];
  return content.map((part) =>
    part.type === "text"
      ? { type: "text", content: part.text }
      : { type: "attachment", mime_type: part.mediaType, name: part.name },
  );
}
