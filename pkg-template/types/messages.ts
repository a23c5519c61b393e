/** A piece of a message. An image or a file has either `data` or a `url`. */
export type Part =
  | { type: "text"; text: string }
  | {
      type: "image" | "file";
      mediaType: string;
      /** Bytes or base64. Read back from a context, it is base64. */
      data?: Uint8Array | string;
      /** Passed on to the provider, and never downloaded. */
      url?: string;
      name?: string;
    };

/** A model's request to run a tool. */
export interface ToolCall {
  /** The provider's id, or a fresh one if that is empty or already in the context. */
  id: string;
  name: string;
  /** An object, or the model's text if that is no JSON object which JavaScript can hold exactly. */
  args: unknown;
}

/** One label, or several. */
export type Scope = string | readonly string[];

interface Labelled {
  /** Labels that decide which models may see the message. */
  scopes?: string[];
}

/** Instructions that are kept in the context, as an agent's `system` is not. */
export interface SystemMessage extends Labelled {
  role: "system";
  content: string | Part[];
}

/** What the user said, or a fold's summary. */
export interface UserMessage extends Labelled {
  role: "user";
  content: string | Part[];
}

/** A model's turn: its text, and the tools that it calls. */
export interface AssistantMessage extends Labelled {
  role: "assistant";
  content: string;
  toolCalls?: ToolCall[];
  /** The reasoning that the provider let be read. */
  reasoning?: string;
  /** What the provider that wrote the message needs echoed. Pass it on as it is. */
  native?: unknown;
}

/** The result of one call. */
export interface ToolMessage extends Labelled {
  role: "tool";
  toolCallId: string;
  content: string | Part[];
  isError?: boolean;
}

/** One message of a history, in the same form for every provider. */
export type Message = SystemMessage | UserMessage | AssistantMessage | ToolMessage;

/** Tokens, as the providers reported them. */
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

/** Why a model ended its turn. `length` is its token limit. */
export type FinishReason = "stop" | "tool_calls" | "length" | "refusal" | "content_filter" | "other";
