// A transcript as AG-UI's messages and interrupts.

import type { Part, Source } from "../../types/messages.js";
import type { Pending } from "../../types/pending.js";
import { textOf, toText } from "../content.js";
import type { Expose } from "../expose.js";
import { toMetadata } from "../metadata.js";
import type { Fields } from "../shape.js";
import { showSource } from "../sources.js";
import type { ShownCall, ShownMessage, ShownStep } from "../transcript.js";

const DECISION_SCHEMA = {
  type: "object",
  properties: { approved: { type: "boolean" }, reason: { type: "string" } },
  required: ["approved"],
};

export function toMessages(message: ShownMessage, expose: Expose): object[] {
  const { id } = message;
  const metadata = toMetadata(message, expose);
  if (message.role === "user") {
    return message.isFromServer ? [] : [{ id, role: "user", content: toContent(message.content), metadata }];
  }
  return [
    ...sourceMessages(id, message.sources),
    ...turnMessages(message).map((part) => (part.role === "assistant" ? { ...part, metadata } : part)),
    ...message.calls.flatMap(resultMessages),
    ...message.calls.flatMap((call) => sourceMessages(call.id, call.sources, call.id)),
  ];
}

function sourceMessages(ownerId: string, sources: Source[] = [], toolCallId?: string): object[] {
  return sources.map((source, index) => ({
    id: `${ownerId}-source-${index}`,
    role: "activity",
    activityType: "source",
    content: showSource(source, toolCallId),
  }));
}

export function turnMessages({ id, text, reasoning, calls }: ShownStep): Fields[] {
  const toolCalls = calls.map(({ id, name, args }) => ({
    id,
    type: "function",
    function: { name, arguments: toText(args) },
  }));
  return [
    ...(reasoning ? [reasoningMessage(id, reasoning)] : []),
    {
      id,
      role: "assistant",
      content: text || undefined,
      toolCalls: calls.length > 0 ? toolCalls : undefined,
    },
  ];
}

export function reasoningMessage(stepId: string, content: string) {
  return { id: `${stepId}-reasoning`, role: "reasoning", content };
}

export function resultMessages({ id: toolCallId, result }: ShownCall) {
  if (!result) return [];
  const content = "parts" in result ? toContent(result.parts) : toText(result.value);
  const text = "parts" in result ? textOf(result.parts) : content;
  return [
    {
      id: `${toolCallId}-result`,
      role: "tool",
      toolCallId,
      content,
      error: result.isError ? text : undefined,
    },
  ];
}

export function toInterrupts(pending: Pending[]): object[] {
  const approvals = pending.filter(({ kind }) => kind === "approval");
  return approvals.map(({ id, callId, name, args, scopes }) => ({
    id,
    reason: "tool_call",
    toolCallId: callId,
    responseSchema: DECISION_SCHEMA,
    metadata: { name, args, scopes },
  }));
}

function toContent(content: string | Part[]): string | object[] {
  return typeof content === "string" ? content : content.map(toPart);
}

function toPart(part: Part): object {
  if (part.type === "text") return part;
  const { mediaType: mimeType, url, data, name } = part;
  return {
    type: mimeType.match(/^(image|audio|video)\//)?.[1] ?? "document",
    source:
      url === undefined ? { type: "data", value: data, mimeType } : { type: "url", value: url, mimeType },
    metadata: name && { filename: name },
  };
}
