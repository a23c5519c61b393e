// Makes a chat's messages.

import { filesOf, fromText, textOf, toParts, toText } from "../chat/content.js";
import { showFiles } from "../chat/made-files.js";
import { toMetadata } from "../chat/metadata.js";
import { citedSources, type ShownSource, SourceList } from "../chat/sources.js";
import type { ShownCall, ShownMessage, ShownStep } from "../chat/transcript.js";
import type { AgentEvent } from "../types/events.js";
import type { AssistantMessage, Part } from "../types/messages.js";
import type { Pending } from "../types/pending.js";
import type { ChatMessage, ChatToolCall } from "./types.js";

/** A call's result, with the sources that the call had cited. */
export type CallEnd = Extract<AgentEvent, { type: "tool_result" }> & { sources: ShownSource[] };

const EMPTY = { content: "", files: [], reasoning: "", toolCalls: [], sources: [] } as const;

export function userChatMessage(id: string, input: string | Part[]): ChatMessage {
  const parts = toParts(input);
  return { ...EMPTY, id, role: "user", content: textOf(parts), files: filesOf(parts) };
}

/** A reply is named for the message before it, so that it has its id before it has been recorded. */
export function emptyReply(previous: ChatMessage | undefined): ChatMessage {
  if (previous?.role !== "assistant")
    return { ...EMPTY, id: `${previous?.id ?? "start"}-1`, role: "assistant" };
  const id = previous.id.replace(/\d+$/, (count) => String(Number(count) + 1));
  return { ...EMPTY, id, role: "assistant" };
}

/** Each call that has no result is `"waiting"`, since a transcript does not say whether its run is live. */
export function toChatMessages(transcript: ShownMessage[]): ChatMessage[] {
  const messages: ChatMessage[] = [];
  for (const [index, shown] of transcript.entries()) {
    const metadata = toMetadata(shown, { usage: true });
    if (shown.role === "assistant") {
      messages.push({ ...emptyReply(messages.at(-1)), ...readStep(shown), ...metadata });
      continue;
    }
    const message = { ...userChatMessage(shown.id, shown.content), ...metadata };
    messages.push(transcript[index + 1]?.ending?.blocked ? { ...message, status: "blocked" } : message);
  }
  return messages;
}

export function replyAfter(previous: ChatMessage | undefined, message: AssistantMessage): ChatMessage {
  const { content: text, reasoning = "", sources, files, toolCalls: calls = [] } = message;
  return { ...emptyReply(previous), ...readStep({ text, reasoning, sources, files, calls }) };
}

export function withResult(
  reply: ChatMessage,
  { id, result, isError, isParts, sources }: CallEnd,
): ChatMessage {
  if (!reply.toolCalls.some((call) => call.id === id && call.result === undefined)) return reply;
  // The history keeps a result as text, and it should not change when that is read.
  const value = isParts ? result : fromText(toText(result));
  const toolCalls = reply.toolCalls.map((call) => {
    const status = statusOfEnded(call.status === "denied", isError);
    return call.id === id ? { ...call, status, pending: undefined, result: value } : call;
  });
  return { ...reply, toolCalls, sources: [...reply.sources, ...sources] };
}

export function withPendingCalls(reply: ChatMessage, pending: Pending[]): ChatMessage {
  const toolCalls = reply.toolCalls.map((call) => {
    const waiting = pending.find(({ callId }) => callId === call.id);
    return waiting ? { ...call, args: waiting.args, pending: waiting } : call;
  });
  return { ...reply, toolCalls };
}

function readStep({
  text,
  reasoning,
  calls,
  sources = [],
  files,
  begunCalls = [],
}: Omit<ShownStep, "role" | "id">) {
  return {
    content: text,
    files: showFiles(files),
    reasoning,
    toolCalls: calls.map(readCall),
    ...(begunCalls.length > 0 && { providerCalls: begunCalls }),
    sources: [...new SourceList().addStep(sources).flat(), ...calls.flatMap(citedSources)],
  };
}

function readCall({ id, name, args, pending, decision, result }: ShownCall): ChatToolCall {
  const isDenied = decision?.approved === false;
  if (!result) return { id, name, args, status: isDenied ? "denied" : "waiting", pending };
  const status = statusOfEnded(isDenied, result.isError);
  return { id, name, args, status, result: "parts" in result ? result.parts : result.value };
}

function statusOfEnded(isDenied: boolean, isError: boolean): ChatToolCall["status"] {
  if (isDenied) return "denied";
  return isError ? "failed" : "done";
}
