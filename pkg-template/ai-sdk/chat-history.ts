// What `history` returns. The types restate a part of the AI SDK's, which is not a dependency.

import type { RunEnding } from "../types/ending.js";
import type { Usage } from "../types/messages.js";

/** A stored conversation, in the form that an endpoint's GET returns. */
export interface ChatHistory<Message = ChatHistoryMessage> {
  /** Pass them to `useChat` as `messages`, or to `setMessages`. */
  messages: Message[];
  /** `"running"` means that a run is live, perhaps in another tab. `"interrupted"` means that a reload cut it short. */
  status: "idle" | "running" | "paused" | "interrupted";
}

/**
 * A message of a `ChatHistory`. It is assignable to the AI SDK's `UIMessage`. If a model has `providerTools`, there are
 * `dynamic-tool` parts too. To read those, call `history<UIMessage>`.
 */
export interface ChatHistoryMessage {
  id: string;
  role: "user" | "assistant";
  parts: (
    | { type: "step-start" }
    | { type: "text"; text: string }
    | { type: "reasoning"; text: string }
    | { type: "file"; mediaType: string; url: string; filename?: string }
    | { type: "source-url"; sourceId: string; url: string; title?: string }
    | { type: "source-document"; sourceId: string; mediaType: string; title: string }
    | ({ type: `tool-${string}`; toolCallId: string; input: unknown } & (
        | { state: "input-available" }
        | { state: "approval-requested"; approval: { id: string } }
        | { state: "output-available"; output: unknown }
        | { state: "output-error"; errorText: string }
        | { state: "output-denied"; approval: { id: string; approved: false; reason?: string } }
      ))
  )[];
  metadata?: { ending?: RunEnding; usage?: Usage };
}
