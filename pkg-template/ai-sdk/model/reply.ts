// Turns a model's stream into an adapter's chunks.

import { readRequestId } from "../../request-id.js";
import type { Part, ResponseInfo, Source } from "../../types/messages.js";
import type { StreamChunk } from "../../types/models.js";
import { activity, activityOfGrounding, activityOfResult } from "./activity.js";
import { readContainer } from "./container.js";
import { cutOff, FailureInStream } from "./failure.js";
import { readFinish } from "./finish.js";
import { forNewText, type Slot, toNative } from "./layout.js";
import { isDraft, readGeneratedImage, readMadeFile } from "./made-files.js";
import type { Prefix } from "./prefix.js";
import { readSource } from "./sources.js";
import type {
  FinishPart,
  Metadata,
  PromptPart,
  ResultPart,
  StreamPart,
  StreamResult,
} from "./specification.js";

/** Shows nothing, but tells the core's time-outs that the reply goes on, as while a call's arguments stream. */
const SIGN_OF_LIFE: StreamChunk = { type: "text_delta", content: "" };

export async function* readReply(
  { stream, response }: StreamResult,
  { prefix, tools }: { prefix: Prefix; tools: unknown[] },
  withoutKeys: <Value>(value: Value) => Value,
): AsyncIterable<StreamChunk> {
  const reply = new Reply();
  const reader = stream.getReader();
  let finish: FinishPart | undefined;
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      if (next.value.type === "error") throw new FailureInStream(next.value.error);
      const part = withoutKeys(next.value);
      if (part.type === "finish") finish = part;
      // The provider package writes `stream-start` itself, before any byte of the reply.
      else if (part.type !== "stream-start") yield reply.add(part) ?? SIGN_OF_LIFE;
    }
  } finally {
    // This rejects if the stream has failed, which is being reported already.
    reader.cancel().catch(() => {});
  }
  if (!finish) throw cutOff();
  const ending = readFinish(finish);
  yield* activityOfGrounding(finish.providerMetadata, reply.slots);
  const container = readContainer(finish.providerMetadata, tools);
  const natives = {
    native: toNative(reply.slots, prefix, container),
    $textlessNative: toNative(forNewText(reply.slots), prefix, container),
  };
  yield {
    type: "finish",
    ...natives,
    ...ending,
    sources: reply.sources,
    files: reply.files,
    response: { ...reply.response, requestId: withoutKeys(readRequestId(response?.headers)) },
  };
}

type TextSlot = Extract<Slot, { type: "text" }>;
type Reasoning = PromptPart & { text: string };

class Reply {
  readonly slots: Slot[] = [];
  readonly sources: Source[] = [];
  readonly files: Part[] = [];
  readonly response: ResponseInfo = {};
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
      case "tool-input-start":
        return part.providerExecuted ? activity(part.id, part.toolName, "running") : undefined;
      case "tool-call": {
        const { type, toolCallId, toolName, providerExecuted } = part;
        if (!providerExecuted) {
          this.slots.push({ type: "call", providerOptions });
          return { type: "tool_call", id: toolCallId, name: toolName, args: part.input };
        }
        const input = parseInput(part.input);
        this.#keep({ type, toolCallId, toolName, input, providerExecuted, providerOptions });
        return activity(toolCallId, toolName, "running", input);
      }
      case "tool-result":
        if (part.preliminary) return;
        this.#addResult(part);
        return activityOfResult(part);
      case "source":
        this.sources.push(readSource(part));
        return;
      case "response-metadata":
        this.response.id = part.id || this.response.id;
        this.response.model = part.modelId || this.response.model;
        return;
      case "file":
      case "reasoning-file":
      case "custom":
        if (part.type === "file" && !isDraft(part)) {
          this.files.push(readMadeFile(part));
          this.slots.push({ type: "file", providerOptions });
        } else {
          const { providerMetadata, ...fields } = part;
          this.#keep({ ...fields, providerOptions });
        }
    }
  }

  /** For a part that only its provider has a use for, in the form in which it goes back. */
  #keep(part: PromptPart): void {
    this.slots.push({ type: "part", part });
  }

  #addResult(result: ResultPart): void {
    const { type, toolCallId, toolName, result: value, isError, providerMetadata: providerOptions } = result;
    const image = readGeneratedImage(result);
    if (image) {
      this.files.push(image);
      this.slots.push({ type: "image", part: { type, toolCallId, toolName, providerOptions } });
      return;
    }
    const kind = typeof value === "string" ? "text" : "json";
    const output = { type: isError ? "error-json" : kind, value };
    this.#keep({ type, toolCallId, toolName, output, providerOptions });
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

function parseInput(input: string): unknown {
  try {
    return JSON.parse(input);
  } catch {
    return {};
  }
}
