// A reply's native data: its parts in order, each with what the provider attached.
//
// Text and calls are in the message already, where the caller may edit them and the core may give a call a
// fresh id. So the layout only marks their places. It is stored with conversations, and must stay readable.

import { isObject } from "../../bridge/encode.js";
import type { AssistantMessage, ToolCall } from "../../types/messages.js";
import type { Metadata, PromptPart } from "./specification.js";

export type Slot =
  | { type: "text"; length: number; providerOptions?: Metadata }
  | { type: "call"; providerOptions?: Metadata }
  | { type: "part"; part: PromptPart };

/** `undefined` if the message says it all. */
export function toNative(slots: Slot[]): { slots: Slot[] } | undefined {
  return slots.some((slot) => slot.type === "part" || slot.providerOptions) ? { slots } : undefined;
}

/** The parts of a reply as it came. All of its text and calls are there, whatever the layout says. */
export function replay({ content, toolCalls = [], native }: AssistantMessage): PromptPart[] {
  const parts: PromptPart[] = [];
  const calls = [...toolCalls];
  let rest = content;
  for (const slot of slotsOf(native)) {
    if (slot.type === "part") {
      parts.push(withUrlRevived(slot.part));
    } else if (slot.type === "text") {
      const text = rest.slice(0, slot.length);
      rest = rest.slice(slot.length);
      if (text || slot.providerOptions)
        parts.push({ type: "text", text, providerOptions: slot.providerOptions });
    } else {
      const call = calls.shift();
      if (call) parts.push({ ...callPart(call), providerOptions: slot.providerOptions });
    }
  }
  if (rest) parts.push({ type: "text", text: rest });
  return [...parts, ...calls.map(callPart)];
}

function slotsOf(native: unknown): Slot[] {
  return isObject(native) && Array.isArray(native.slots) ? native.slots : [];
}

function callPart({ id, name, args }: ToolCall): PromptPart {
  // Providers take only an object. The call's result quotes what the model wrote instead.
  return { type: "tool-call", toolCallId: id, toolName: name, input: isObject(args) ? args : {} };
}

/** JSON has made a string of a generated file's `URL`. */
function withUrlRevived(part: PromptPart): PromptPart {
  const { data } = part;
  if (!isObject(data) || typeof data.url !== "string") return part;
  return { ...part, data: { ...data, url: new URL(data.url) } };
}
