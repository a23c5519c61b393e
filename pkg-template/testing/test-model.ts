import { AgentError } from "../errors.js";
import type { ChatRequest, ChatResponse, ModelAdapter } from "../types/models.js";

/** One reply of a `testModel`. */
export interface TestReply extends Omit<ChatResponse, "content"> {
  /** The reply's text, streamed as one delta. If the agent has `output`, pass the JSON text. */
  text?: string;
  /**
   * A value to throw after `text` has streamed. Give it a `code` or a `status`, as in `{ status: 429 }`, and
   * it is retried like a provider's error.
   */
  error?: unknown;
}

/** The model that `testModel` returns. */
export interface TestModel extends ModelAdapter {
  /** Every request that the model has received. */
  readonly requests: ChatRequest[];
}

/** Returns a model that plays `replies` in order. It fails if it is asked for one more. */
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
      // As from a provider, whose tools run before it answers.
      for (const call of toolCalls) if (call.providerStatus) yield { type: "tool_call", ...call };
      if (text) yield { type: "text_delta", content: text };
      if (error !== undefined) throw typeof error === "string" ? new Error(error) : error;
      for (const call of toolCalls) if (!call.providerStatus) yield { type: "tool_call", ...call };
      yield { type: "finish", ...finish };
    },
  };
}
