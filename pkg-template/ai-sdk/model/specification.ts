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

export type StreamPart = { providerMetadata?: Metadata } & (
  | { type: "text-start" | "text-end" | "reasoning-start" | "reasoning-end"; id: string }
  | { type: "text-delta" | "reasoning-delta"; id: string; delta: string }
  | { type: "tool-call"; toolCallId: string; toolName: string; input: string; providerExecuted?: boolean }
  | {
      type: "tool-result";
      toolCallId: string;
      toolName: string;
      result: unknown;
      isError?: boolean;
      preliminary?: boolean;
    }
  | { type: "file" | "reasoning-file" | "custom" }
  | { type: "error"; error: unknown }
  | { type: "stream-start" }
  | FinishPart
);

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
