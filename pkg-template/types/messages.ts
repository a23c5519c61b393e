export type Part =
  | { type: "text"; text: string }
  | {
      type: "image" | "file";
      mediaType: string;
      /** Bytes or base64. Read back from a context, it is base64. */
      data?: Uint8Array | string;
      url?: string;
      name?: string;
    };

export interface ToolCall {
  id: string;
  name: string;
  /** An object, or the model's text if that is no JSON object which JavaScript can hold exactly. */
  args: unknown;
}

interface Labelled {
  /** Labels that decide which models may see the message. */
  scopes?: string[];
}

export interface SystemMessage extends Labelled {
  role: "system";
  content: string | Part[];
}

export interface UserMessage extends Labelled {
  role: "user";
  content: string | Part[];
}

export interface AssistantMessage extends Labelled {
  role: "assistant";
  content: string;
  toolCalls?: ToolCall[];
  reasoning?: string;
  /** What the provider that wrote the message needs echoed. Pass it on as it is. */
  native?: unknown;
}

export interface ToolMessage extends Labelled {
  role: "tool";
  toolCallId: string;
  content: string | Part[];
  isError?: boolean;
}

export type Message = SystemMessage | UserMessage | AssistantMessage | ToolMessage;

export interface Usage {
  /** Includes the cached tokens. */
  input: number;
  /** Includes the reasoning. */
  output: number;
  cacheRead: number;
  cacheWrite: number;
  reasoning: number;
  /** Present where a model has a `price`. */
  cost?: number;
}

export type FinishReason = "stop" | "tool_calls" | "length" | "refusal" | "content_filter" | "other";
