// A transcript as AG-UI's messages and interrupts.

import type { Part } from "../../types/messages.js";
import type { Pending } from "../../types/pending.js";
import { textOf, toText } from "../content.js";
import type { Fields } from "../shape.js";
import type { ShownCall, ShownMessage, ShownStep } from "../transcript.js";

const DECISION_SCHEMA = {
  type: "object",
  properties: { approved: { type: "boolean" }, reason: { type: "string" } },
  required: ["approved"],
};

export function toMessages(message: ShownMessage): object[] {
  if (message.role === "user") return [{ id: message.id, role: "user", content: toContent(message.content) }];
  return [...turnMessages(message), ...message.calls.flatMap(resultMessages)];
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
  return approvals.map(({ id, callId, name, args }) => ({
    id,
    reason: "tool_call",
    toolCallId: callId,
    responseSchema: DECISION_SCHEMA,
    metadata: { name, args },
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
