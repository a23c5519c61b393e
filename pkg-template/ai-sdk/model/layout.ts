// A reply's native data: its parts in order, each with what the provider attached.
//
// Text and calls are in the message already, where the caller may edit them and the core may give a call a
// fresh id. So the layout only marks their places. It is stored with conversations, and must stay readable.

import { isObject } from "../../bridge/encode.js";
import type { AssistantMessage, ToolCall } from "../../types/messages.js";
import { isSignedThinking, type Prefix } from "./binding.js";
import type { Metadata, PromptPart } from "./specification.js";

export type Slot =
  | { type: "text"; length: number; providerOptions?: Metadata }
  | { type: "call"; providerOptions?: Metadata }
  | { type: "part"; part: PromptPart };

interface Native {
  slots: Slot[];
  /** The hash of the request that the reply answered, if it has thinking that is bound to that. */
  prefix?: number;
}

/** `undefined` if the message says it all. */
export function toNative(slots: Slot[], prefix: Prefix): Native | undefined {
  const isBound = slots.some((slot) => slot.type === "part" && isSignedThinking(slot.part));
  if (isBound) return { slots, prefix: prefix.hash() };
  return slots.some((slot) => slot.type === "part" || slot.providerOptions) ? { slots } : undefined;
}

/**
 * The slots for a reply whose text a hook has replaced. What was attached to the old text goes, since an item's id
 * would have the provider read its own copy.
 */
export function forNewText(slots: Slot[]): Slot[] {
  const types = slots.map(({ type }) => type);
  const places = [types.lastIndexOf("text"), types.indexOf("call"), slots.length];
  const place = Math.min(...places.filter((index) => index >= 0));
  const isKept = ({ type }: Slot) => type !== "text";
  const wholeText: Slot = { type: "text", length: Number.MAX_SAFE_INTEGER };
  return [...slots.slice(0, place).filter(isKept), wholeText, ...slots.slice(place).filter(isKept)];
}

/** The parts of a reply that can go back after `prefix`. */
export function replay(message: AssistantMessage, prefix: Prefix): PromptPart[] {
  const native = readNative(message.native);
  const isStale = native.prefix !== undefined && native.prefix !== prefix.hash();
  const parts = partsOf(message, native.slots).filter((part) => !(isStale && isSignedThinking(part)));
  // Anthropic refuses a turn that ends in thinking, as one that was cut can.
  while (parts.slice(-1).some(isSignedThinking)) parts.pop();
  return parts;
}

/** A model can call a tool by any name, or none. The history keeps it, but a provider would refuse it. */
export function legalName(name: string): string {
  return /^[a-z_][\w-]{0,63}$/i.test(name) ? name : "invalid_tool_name";
}

/** All of a reply's text and calls are there, whatever the layout says. */
function partsOf({ content, toolCalls = [] }: AssistantMessage, slots: Slot[]): PromptPart[] {
  const parts: PromptPart[] = [];
  const calls = [...toolCalls];
  let rest = content;
  for (const slot of slots) {
    if (slot.type === "part") {
      parts.push(withUrlRevived(slot.part));
    } else if (slot.type === "text") {
      const text = rest.slice(0, slot.length);
      rest = rest.slice(slot.length);
      const { providerOptions } = slot;
      // Anthropic refuses text that is only white space.
      if (text.trim() || providerOptions) parts.push({ type: "text", text, providerOptions });
    } else {
      const call = calls.shift();
      if (call) parts.push({ ...callPart(call), providerOptions: slot.providerOptions });
    }
  }
  if (rest.trim()) parts.push({ type: "text", text: rest });
  return [...parts, ...calls.map(callPart)];
}

function readNative(native: unknown): Native {
  return isObject(native) && Array.isArray(native.slots) ? { ...native, slots: native.slots } : { slots: [] };
}

function callPart({ id, name, args }: ToolCall): PromptPart {
  // Providers take only an object. The call's result quotes what the model wrote instead.
  return { type: "tool-call", toolCallId: id, toolName: legalName(name), input: isObject(args) ? args : {} };
}

/** JSON has made a string of a generated file's `URL`. */
function withUrlRevived(part: PromptPart): PromptPart {
  const { data } = part;
  if (!isObject(data) || typeof data.url !== "string") return part;
  return { ...part, data: { ...data, url: new URL(data.url) } };
}
