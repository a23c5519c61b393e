// A call that the provider runs can end in a later reply than it began in. A fold can take its start away, and an
// abort or a limit its end. Anthropic refuses either half alone.

import type { Message } from "../../types/messages.js";
import { readNative } from "./layout.js";
import type { PromptPart } from "./specification.js";

/** The ids of the provider's calls that have their start, and that have ended or still can. */
export function wholeCalls(messages: Message[]): Set<unknown> {
  const ended = new Set<unknown>();
  const open = new Set<unknown>();
  for (const message of messages) {
    if (message.role === "user") open.clear();
    if (message.role !== "assistant") continue;
    for (const slot of readNative(message.native).slots) {
      if (slot.type !== "part" && slot.type !== "image") continue;
      const { type, toolCallId } = slot.part;
      if (type === "tool-call") open.add(toolCallId);
      if (type === "tool-result" && open.has(toolCallId)) ended.add(toolCallId);
    }
  }
  return new Set([...ended, ...open]);
}

/** A reply's parts without the other calls of the provider, and without any mention of those. */
export function withoutHalves(parts: PromptPart[], whole: Set<unknown>): PromptPart[] {
  const isOfProvider = (part: PromptPart) => part.type === "tool-result" || part.providerExecuted;
  return parts
    .filter((part) => !isOfProvider(part) || whole.has(part.toolCallId))
    .map((part) => withoutLostCaller(part, whole));
}

/** A call that Claude's code made names the provider's call that ran the code. */
function withoutLostCaller(part: PromptPart, whole: Set<unknown>): PromptPart {
  const { caller, ...anthropic } = part.providerOptions?.anthropic ?? {};
  const { toolId } = Object(caller);
  if (toolId === undefined || whole.has(toolId)) return part;
  return { ...part, providerOptions: { ...part.providerOptions, anthropic } };
}
