// A transcript as AG-UI's messages and interrupts.

import type { Fields } from "../../bridge/encode.js";
import type { Part } from "../../types/messages.js";
import type { Pending } from "../../types/pending.js";
import { textOf, toText } from "../content.js";
import type { Expose } from "../expose.js";
import { findingsOf, type StepFindings } from "../findings.js";
import { type RunMetadata, toMetadata } from "../metadata.js";
import { citedSources, SourceList } from "../sources.js";
import type { ShownCall, ShownMessage, ShownStep } from "../transcript.js";
import { ReplyActivities } from "./activities.js";

const DECISION_SCHEMA = {
  type: "object",
  properties: { approved: { type: "boolean" }, reason: { type: "string" } },
  required: ["approved"],
};

export function toMessages(messages: ShownMessage[], expose: Expose): object[] {
  let activities = new ReplyActivities();
  let sources = new SourceList();
  return messages.flatMap((message) => {
    const metadata = toMetadata(message, expose);
    if (message.role === "assistant") {
      return stepMessages(message, findingsOf(message, sources), activities, metadata);
    }
    const { id, content, isFromServer } = message;
    activities = new ReplyActivities(id);
    sources = new SourceList();
    return isFromServer ? [] : [{ id, role: "user", content: toContent(content), metadata }];
  });
}

function stepMessages(
  step: ShownStep,
  { hookSources, providerSources, providerCalls, files }: StepFindings,
  activities: ReplyActivities,
  metadata: RunMetadata | undefined,
): object[] {
  return [
    ...hookSources.map((source) => activities.source(source)),
    ...providerCalls.map((call) => activities.providerCall(call)),
    ...turnMessages(step).map((part) => (part.role === "assistant" ? { ...part, metadata } : part)),
    ...providerSources.map((source) => activities.source(source)),
    ...files.map((file) => activities.file(file)),
    ...step.calls.flatMap(resultMessages),
    ...step.calls.flatMap(citedSources).map((source) => activities.source(source)),
  ];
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
