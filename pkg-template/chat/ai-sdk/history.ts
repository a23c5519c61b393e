// A transcript as `UIMessage`s: the same that the client builds from the streams.

import type { Fields } from "../../bridge/encode.js";
import type { Pending } from "../../types/pending.js";
import { type FilePart, filesOf, textOf, toParts, toText, urlOf } from "../content.js";
import type { Expose } from "../expose.js";
import { findingsOf, type StepFindings } from "../findings.js";
import { type RunMetadata, toMetadata } from "../metadata.js";
import type { ShownProviderCall } from "../provider-calls.js";
import { citedSources, type ShownSource, SourceList } from "../sources.js";
import type { ShownCall, ShownMessage, ShownStep } from "../transcript.js";
import { outcomeOf } from "./provider-parts.js";

interface UiMessage {
  id: string;
  role: string;
  parts: object[];
  metadata?: RunMetadata;
}

export function toUiMessages(messages: ShownMessage[], expose: Expose): UiMessage[] {
  const shown: UiMessage[] = [];
  let questionId: string | undefined;
  let reply: UiMessage | undefined;
  let sources = new SourceList();
  for (const message of messages) {
    const metadata = toMetadata(message, expose);
    if (message.role === "user") {
      questionId = message.id;
      reply = undefined;
      sources = new SourceList();
      const parts = toParts(message.content).map((part) => (part.type === "text" ? part : uiFile(part)));
      if (!message.isFromServer) shown.push({ id: message.id, role: "user", parts, metadata });
      continue;
    }
    if (!reply) {
      reply = { id: questionId ? replyId(questionId) : message.id, role: "assistant", parts: [] };
      shown.push(reply);
    }
    for (const part of stepParts(message, findingsOf(message, sources))) reply.parts.push(part);
    reply.metadata = metadata;
  }
  return shown;
}

export function replyId(questionId: string): string {
  return `${questionId}-reply`;
}

/**
 * `useChat` sends a user's decisions only once every call of the step is settled. So at a pause it is not shown
 * the calls that cannot end before those decisions: a sub-agent's own, and those later in a serial order.
 */
export function withoutHeldUpCalls(calls: ShownCall[]): ShownCall[] {
  const isPaused = calls.some((call) => call.pending && !call.result);
  return isPaused ? calls.filter((call) => call.pending || call.result) : calls;
}

/** A result's text is its output. Its files follow as parts of their own, which UIs know how to show. */
export function outputOf(result: NonNullable<ShownCall["result"]>): unknown {
  return "parts" in result ? textOf(result.parts) : parseable(result.value);
}

/** The client fails the whole stream at a key that could pollute a prototype, so such a value goes as its text. */
export function parseable(value: unknown): unknown {
  return hasPrototypeKey(value) ? toText(value) : value;
}

function hasPrototypeKey(value: unknown, name?: string): boolean {
  if (typeof value !== "object" || value === null) return false;
  return Object.entries(value).some(([key, member]) => {
    const isForbidden = key === "__proto__" || (key === "prototype" && name === "constructor");
    return isForbidden || hasPrototypeKey(member, key);
  });
}

export function resultFiles({ id, result }: ShownCall): object[] {
  const files = result && "parts" in result ? filesOf(result.parts) : [];
  const providerMetadata = { agentfold: { toolCallId: id } };
  return files.map((file) => ({ ...uiFile({ ...file, name: undefined }), providerMetadata }));
}

/** A chunk has no `filename`. */
export function madeFilePart({ name, ...file }: FilePart): object {
  return { ...uiFile(file), providerMetadata: name === undefined ? undefined : { agentfold: { name } } };
}

/** The fields that its part and its first chunk have in common. */
export function providerInput({ id, name, args = {} }: ShownProviderCall): object {
  return { toolCallId: id, toolName: name, input: parseable(args), providerExecuted: true };
}

/** The client's part for it has the same form as the chunk. */
export function sourcePart({ url, title, id, text, toolCallId }: ShownSource): Fields {
  const sourceId = id ?? url ?? title ?? "";
  const providerMetadata = { agentfold: { text, toolCallId } };
  if (url) return { type: "source-url", sourceId, url, title, providerMetadata };
  return {
    type: "source-document",
    sourceId,
    mediaType: "text/plain",
    title: title ?? sourceId,
    providerMetadata,
  };
}

/** Tells the user why the call waits, if it is for its tool's clearance. */
export function approvalDescriptor({ scopes }: Pending): object | undefined {
  return scopes && { scopes };
}

function uiFile(file: FilePart): object {
  return { type: "file", mediaType: file.mediaType, url: urlOf(file), filename: file.name };
}

function stepParts(
  { reasoning, text, calls }: ShownStep,
  { hookSources, providerSources, providerCalls, files }: StepFindings,
): object[] {
  return [
    { type: "step-start" },
    ...hookSources.map(sourcePart),
    ...(reasoning ? [{ type: "reasoning", text: reasoning, state: "done" }] : []),
    ...providerCalls.map((call) => ({ type: "dynamic-tool", ...providerInput(call), ...outcomeOf(call) })),
    ...(text ? [{ type: "text", text, state: "done" }] : []),
    ...providerSources.map(sourcePart),
    ...files.map(madeFilePart),
    ...withoutHeldUpCalls(calls).map(toolPart),
    ...calls.flatMap((call) => [...citedSources(call).map(sourcePart), ...resultFiles(call)]),
  ];
}

function toolPart(call: ShownCall): object {
  const { id, name, args, pending, decision } = call;
  return {
    type: `tool-${name}`,
    toolCallId: id,
    input: parseable(args),
    providerExecuted: pending?.kind !== "result",
    approval:
      pending?.kind === "approval" ? { id: pending.id, descriptor: approvalDescriptor(pending) } : decision,
    ...stateOf(call),
  };
}

function stateOf({ pending, decision, result }: ShownCall): object {
  if (decision?.approved === false) return { state: "output-denied" };
  if (result?.isError) return { state: "output-error", errorText: toText(outputOf(result)) };
  if (result) return { state: "output-available", output: outputOf(result) };
  if (pending?.kind === "approval") return { state: "approval-requested" };
  // The client allows no approval on a part in this state.
  return { state: "input-available", approval: undefined };
}
