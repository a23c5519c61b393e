import { AgentError } from "../errors.js";
import type { ChatRequest, ChatResponse, ModelAdapter } from "../types/models.js";

/** One turn of a `testModel`. */
export interface TestReply extends Omit<ChatResponse, "content"> {
  text?: string;
  /** Thrown, after `text` has streamed. Give it a `code` or a `status` to have it retried as a provider's is. */
  error?: unknown;
}

/** An adapter that keeps what it was asked. */
export interface TestModel extends ModelAdapter {
  /** Every request so far. */
  readonly requests: ChatRequest[];
}

/** A model that plays `replies` in order, and fails if it is asked for more. */
export function testModel(replies: readonly TestReply[]): TestModel {
  const requests: ChatRequest[] = [];
  let played = 0;
  return {
    requests,
    async *chatStream(request) {
      requests.push(request);
      const reply = replies[played++];
      if (!reply) {
        throw new AgentError(
          "provider",
          `testModel got request ${played}, but has ${replies.length} replies`,
        );
      }
      const { text, reasoning, toolCalls = [], error, ...finish } = reply;
      if (reasoning) yield { type: "reasoning_delta", content: reasoning };
      if (text) yield { type: "text_delta", content: text };
      if (error !== undefined) throw typeof error === "string" ? new Error(error) : error;
      for (const call of toolCalls) yield { type: "tool_call", ...call };
      yield { type: "finish", ...finish };
    },
  };
}
