// A reply's native data: its parts in order, each with what the provider attached.
//
// Text, calls and files are in the message already, where the caller may edit them and the core may give a call a
// fresh id. So the layout only marks their places. It is stored with conversations, and must stay readable.

import { isObject } from "../../bridge/encode.js";
import { filesOf } from "../../chat/content.js";
import type { AssistantMessage, Part, ToolCall } from "../../types/messages.js";
import { writeMadeFile } from "./made-files.js";
import { isSignedThinking, type Prefix } from "./prefix.js";
import type { Container, Metadata, PromptPart, Version } from "./specification.js";

export type Slot =
  | { type: "text"; length: number; providerOptions?: Metadata }
  | { type: "call"; providerOptions?: Metadata }
  | { type: "file"; providerOptions?: Metadata }
  /** The result of a provider's tool, less its output, which is the message's next file. */
  | { type: "image"; part: PromptPart }
  | { type: "part"; part: PromptPart };

interface Native {
  slots: Slot[];
  /** The hash of the request that the reply answered, if it has thinking that is bound to that. */
  prefix?: number;
  container?: Container;
}

/** `undefined` if the message says it all. */
export function toNative(
  slots: Slot[],
  prefix: Prefix,
  container: Container | undefined,
): Native | undefined {
  const isBound = slots.some((slot) => slot.type === "part" && isSignedThinking(slot.part));
  if (isBound) return { slots, prefix: prefix.hash(), container };
  const isPlain = (slot: Slot) => (slot.type === "text" || slot.type === "call") && !slot.providerOptions;
  return container || !slots.every(isPlain) ? { slots, container } : undefined;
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
export function replay(message: AssistantMessage, prefix: Prefix, version: Version): PromptPart[] {
  const native = readNative(message.native);
  const isStale = native.prefix !== undefined && native.prefix !== prefix.hash();
  return partsOf(message, native.slots, version).filter((part) => !(isStale && isSignedThinking(part)));
}

/** Those of a reply's images that do not go back within it, such as another model's. */
export function unplacedImages({ files = [], native }: AssistantMessage, isStored: boolean): Part[] {
  const places = readNative(native).slots.filter(({ type }) => type === "file" || type === "image");
  // OpenAI's package sends only the id of an image, and nothing if OpenAI has not stored the image.
  const isPlaced = (slot: Slot | undefined) => slot !== undefined && (slot.type === "file" || isStored);
  return files.filter((file, index) => file.type === "image" && !isPlaced(places[index]));
}

/** A model can call a tool by any name, or none. The history keeps it, but a provider would refuse it. */
export function legalName(name: string): string {
  return /^[a-z_][\w-]{0,63}$/i.test(name) ? name : "invalid_tool_name";
}

/** All of a reply's text and calls are there, whatever the layout says. */
function partsOf(message: AssistantMessage, slots: Slot[], version: Version): PromptPart[] {
  const { content, toolCalls = [] } = message;
  const files = filesOf(message.files ?? []);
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
    } else if (slot.type === "file") {
      const file = files.shift();
      const { type, ...attached } = slot;
      if (file) parts.push({ ...writeMadeFile(file, version), ...attached });
    } else if (slot.type === "image") {
      parts.push({ ...slot.part, output: { type: "json", value: { result: files.shift()?.data ?? "" } } });
    } else {
      const call = calls.shift();
      if (call) parts.push({ ...callPart(call), providerOptions: slot.providerOptions });
    }
  }
  if (rest.trim()) parts.push({ type: "text", text: rest });
  return [...parts, ...calls.map(callPart)];
}

export function readNative(native: unknown): Native {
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
