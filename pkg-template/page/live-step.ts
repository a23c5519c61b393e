// What a run has emitted about its current step, and its context does not hold.

import { type KeptProviderCall, updateCall } from "../chat/provider-calls.js";
import { type ShownSource, showSource } from "../chat/sources.js";
import type { AgentEvent } from "../types/events.js";
import type { ToolCall } from "../types/messages.js";
import type { ChatMessage, ChatToolCall } from "./types.js";

export class LiveStep {
  /** Whether the model's reply has begun, and is not complete yet. */
  isStreaming = false;
  #content = "";
  #reasoning = "";
  readonly #streamingCalls = new Map<string, ToolCall>();
  #calls: ToolCall[] = [];
  readonly #providerCalls = new Map<string, KeptProviderCall>();
  #sources: ShownSource[] = [];
  readonly #progress = new Map<string, unknown>();
  readonly #children = new Map<string, LiveStep>();

  take(event: AgentEvent): void {
    switch (event.type) {
      case "step_start":
        this.isStreaming = true;
        this.#clearReply();
        this.#progress.clear();
        this.#children.clear();
        break;
      case "retry":
        this.#clearReply();
        break;
      case "text_delta":
        this.#content += event.content;
        break;
      case "reasoning_delta":
        this.#reasoning += event.content;
        break;
      case "tool_args_delta":
        this.#streamingCalls.set(event.id, { id: event.id, name: event.name, args: event.partial });
        break;
      case "provider_tool":
        this.#providerCalls.set(event.id, updateCall(this.#providerCalls.get(event.id), event));
        break;
      case "message":
        this.isStreaming = false;
        this.#sources = [];
        this.#clearCalls();
        break;
      case "tool_call":
        this.#calls.push({ id: event.id, name: event.name, args: event.args });
        break;
      case "source":
        this.#sources.push(showSource(event.source, event.callId));
        break;
      case "tool_progress":
        this.#progress.set(event.id, event.data);
        break;
      case "tool_result":
        this.#sources = this.#sources.filter(({ toolCallId }) => toolCallId !== event.id);
        break;
      case "child":
        this.#childOf(event.id).take(event.event);
        break;
    }
  }

  get hasProviderCalls(): boolean {
    return this.#providerCalls.size > 0;
  }

  /** Fills an empty reply with what has streamed. A provider's call that began in one of the `earlier` messages stays there. */
  fill(reply: ChatMessage, earlier: readonly ChatMessage[]): ChatMessage {
    const providerCalls = [...this.#providerCalls.values()].filter(({ id }) => !isRunningIn(earlier, id));
    return {
      ...reply,
      ...(providerCalls.length > 0 && { providerCalls }),
      status: "streaming",
      content: this.#content,
      reasoning: this.#reasoning,
      toolCalls: this.#copyCalls().map((call) => ({ ...call, status: "streaming" })),
      sources: [...this.#sources],
    };
  }

  /** What the tool of a running call has reported. */
  activityOf(callId: string): Pick<ChatToolCall, "progress" | "child"> {
    const child = this.#children.get(callId);
    return {
      progress: this.#progress.get(callId),
      child: child && { content: child.#content, toolCalls: child.#copyCalls() },
    };
  }

  citedBy(callId: string): ShownSource[] {
    return this.#sources.filter(({ toolCallId }) => toolCallId === callId);
  }

  #clearReply(): void {
    this.#content = "";
    this.#reasoning = "";
    this.#clearCalls();
  }

  #clearCalls(): void {
    this.#streamingCalls.clear();
    this.#providerCalls.clear();
    this.#calls = [];
  }

  /** The run goes on filling a partial value in place. */
  #copyCalls(): ToolCall[] {
    const copy = (call: ToolCall) => ({ ...call, args: structuredClone(call.args ?? {}) });
    return [...this.#calls, ...Array.from(this.#streamingCalls.values(), copy)];
  }

  #childOf(id: string): LiveStep {
    const child = this.#children.get(id) ?? new LiveStep();
    this.#children.set(id, child);
    return child;
  }
}

/** Looks only at the replies since the user's last message. */
function isRunningIn(messages: readonly ChatMessage[], callId: string): boolean {
  for (let index = messages.length - 1; index >= 0; index--) {
    const { role, providerCalls } = messages[index] as ChatMessage;
    if (role === "user") break;
    if (providerCalls?.some(({ id, status }) => id === callId && status === "running")) return true;
  }
  return false;
}
