// What is used of the AI SDK's language model specification, in versions 2 to 4.

export const VERSIONS = ["v2", "v3", "v4"] as const;

export type Version = (typeof VERSIONS)[number];

/** By provider. A reply's `providerMetadata` goes back as `providerOptions`. */
export type Metadata = Record<string, Record<string, unknown> | undefined>;

export interface PromptMessage {
  role: "system" | "user" | "assistant" | "tool";
  content: string | PromptPart[];
}

export interface PromptPart {
  type: string;
  providerOptions?: Metadata;
  [field: string]: unknown;
}

export interface ProviderToolSpec {
  type: "provider" | "provider-defined";
  id: string;
  name: string;
  args: Record<string, unknown>;
}

/** Anthropic's, from the metadata of a reply. */
export interface Container {
  id: string;
  expiresAt: string;
  /** The ids of the tools that could run code in it. */
  tools?: string[];
}

export interface StreamResult {
  stream: ReadableStream<StreamPart>;
  response?: { headers?: Record<string, string> };
}

export type StreamPart = { providerMetadata?: Metadata } & (
  | { type: "text-start" | "text-end" | "reasoning-start" | "reasoning-end"; id: string }
  | { type: "text-delta" | "reasoning-delta"; id: string; delta: string }
  | { type: "tool-call"; toolCallId: string; toolName: string; input: string; providerExecuted?: boolean }
  | { type: "tool-input-start"; id: string; toolName: string; providerExecuted?: boolean }
  | ResultPart
  | SourcePart
  | MadeFilePart
  | { type: "reasoning-file" | "custom" }
  | { type: "response-metadata"; id?: string; modelId?: string }
  | { type: "error"; error: unknown }
  | { type: "stream-start" }
  | FinishPart
);

/** The result of a tool that the provider ran. */
export interface ResultPart {
  type: "tool-result";
  toolCallId: string;
  toolName: string;
  result: unknown;
  isError?: boolean;
  preliminary?: boolean;
  providerMetadata?: Metadata;
}

export interface SourcePart {
  type: "source";
  url?: string;
  title?: string;
  filename?: string;
  providerMetadata?: Metadata;
}

/** Version 4 wraps the data in an object that names its kind. */
export interface MadeFilePart {
  type: "file";
  mediaType: string;
  data: string | Uint8Array | { type: "data"; data: string | Uint8Array } | { type: "url"; url: URL };
  providerMetadata?: Metadata;
}

/** Version 2 has a plain reason and flat usage. */
export interface FinishPart {
  type: "finish";
  finishReason: string | { unified: string; raw?: string };
  usage: FlatUsage | NestedUsage;
  providerMetadata?: Metadata;
}

export interface FlatUsage {
  inputTokens?: number;
  outputTokens?: number;
  totalTokens?: number;
  reasoningTokens?: number;
  cachedInputTokens?: number;
}

export interface NestedUsage {
  inputTokens: { total?: number; cacheRead?: number; cacheWrite?: number };
  outputTokens: { total?: number; reasoning?: number };
}
