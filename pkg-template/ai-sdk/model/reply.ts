// Turns a model's stream into an adapter's chunks.

import type { StreamChunk } from "../../types/models.js";
import type { Prefix } from "./binding.js";
import { cutOff, FailureInStream } from "./failure.js";
import { readFinish } from "./finish.js";
import { forNewText, type Slot, toNative } from "./layout.js";
import type { FinishPart, Metadata, PromptPart, StreamPart } from "./specification.js";

/** Shows nothing, but tells the core's time-outs that the reply goes on, as while a call's arguments stream. */
const SIGN_OF_LIFE: StreamChunk = { type: "text_delta", content: "" };

export async function* readReply(
  stream: ReadableStream<StreamPart>,
  prefix: Prefix,
): AsyncIterable<StreamChunk> {
  const reply = new Reply();
  const reader = stream.getReader();
  let finish: FinishPart | undefined;
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      const part = next.value;
      if (part.type === "error") throw new FailureInStream(part.error);
      if (part.type === "finish") finish = part;
      // The provider package writes `stream-start` itself, before any byte of the reply.
      else if (part.type !== "stream-start") yield reply.add(part) ?? SIGN_OF_LIFE;
    }
  } finally {
    // This rejects if the stream has failed, which is being reported already.
    reader.cancel().catch(() => {});
  }
  if (!finish) throw cutOff();
  const natives = {
    native: toNative(reply.slots, prefix),
    $textlessNative: toNative(forNewText(reply.slots), prefix),
  };
  yield { type: "finish", ...natives, ...readFinish(finish) };
}

type TextSlot = Extract<Slot, { type: "text" }>;
type Reasoning = PromptPart & { text: string };

class Reply {
  readonly slots: Slot[] = [];
  /** The blocks that are open, by id. An id may be used again once its block has ended. */
  readonly #texts = new Map<string, TextSlot>();
  readonly #reasonings = new Map<string, Reasoning>();

  /** Notes the part's place, and gives what the agent is to see of it. */
  add(part: StreamPart): StreamChunk | undefined {
    const providerOptions = part.providerMetadata;
    switch (part.type) {
      case "text-start":
      case "text-end":
        this.#text(part.id, providerOptions);
        if (part.type === "text-end") this.#texts.delete(part.id);
        return;
      case "text-delta":
        this.#text(part.id, providerOptions).length += part.delta.length;
        return { type: "text_delta", content: part.delta };
      case "reasoning-start":
      case "reasoning-end":
        this.#reasoning(part.id, providerOptions);
        if (part.type === "reasoning-end") this.#reasonings.delete(part.id);
        return;
      case "reasoning-delta":
        this.#reasoning(part.id, providerOptions).text += part.delta;
        return { type: "reasoning_delta", content: part.delta };
      case "tool-call":
        if (part.providerExecuted) break;
        this.slots.push({ type: "call", providerOptions });
        return { type: "tool_call", id: part.toolCallId, name: part.toolName, args: part.input };
    }
    const echo = toEcho(part);
    if (echo) this.slots.push({ type: "part", part: { ...echo, providerOptions } });
  }

  #text(id: string, metadata: Metadata | undefined): TextSlot {
    let slot = this.#texts.get(id);
    if (!slot) {
      slot = { type: "text", length: 0 };
      this.#texts.set(id, slot);
      this.slots.push(slot);
    }
    // As in the AI SDK, a block's latest metadata counts.
    if (metadata) slot.providerOptions = metadata;
    return slot;
  }

  #reasoning(id: string, metadata: Metadata | undefined): Reasoning {
    let part = this.#reasonings.get(id);
    if (!part) {
      part = { type: "reasoning", text: "" };
      this.#reasonings.set(id, part);
      this.slots.push({ type: "part", part });
    }
    if (metadata) part.providerOptions = metadata;
    return part;
  }
}

/** The form in which a part goes back that only its provider has a use for, such as a search that it ran. */
function toEcho(part: StreamPart): PromptPart | undefined {
  switch (part.type) {
    case "tool-call": {
      const { type, toolCallId, toolName, input } = part;
      return { type, toolCallId, toolName, input: parseInput(input), providerExecuted: true };
    }
    case "tool-result": {
      const { type, toolCallId, toolName, result: value, isError, preliminary } = part;
      if (preliminary) return;
      const kind = typeof value === "string" ? "text" : "json";
      return { type, toolCallId, toolName, output: { type: isError ? "error-json" : kind, value } };
    }
    case "file":
    case "reasoning-file":
    case "custom": {
      const { providerMetadata, ...fields } = part;
      return fields;
    }
  }
}

function parseInput(input: string): unknown {
  try {
    return JSON.parse(input);
  } catch {
    return {};
  }
}
