import type { ToolDefinition } from "../tool.js";
import type { FinishReason, Message, ToolCall, Usage } from "./messages.js";
import type { JsonSchema } from "./schemas.js";

export type Protocol = "openai-compat" | "openai-responses" | "anthropic" | "gemini";

export interface ModelTraits {
  /** The logical name. Default: `model`. */
  id?: string;
  /** The labels that this model is cleared for. Without it, the model gets unlabelled data only. */
  allowScopes?: string[];
  /** Shared by every agent that uses the model, within one page, process or isolate. */
  limits?: { concurrency?: number; requestsPerMinute?: number };
  /** Per million tokens. Cached tokens cost as much as `input` unless they have a price. */
  price?: { input: number; output: number; cacheRead?: number; cacheWrite?: number };
}

export interface ModelConfig extends ModelTraits {
  protocol: Protocol;
  model: string;
  /** Up to the version, as in `https://api.openai.com/v1`. Default: the vendor's. */
  baseURL?: string;
  /** A function is asked again for each request. */
  apiKey?: string | (() => string | Promise<string>);
  headers?: Record<string, string>;
  /** Merged into each request: objects key by key, arrays joined, and `null` removes a field. */
  body?: Record<string, unknown>;
  /** Default `true`. A JSON reply is understood either way. */
  stream?: boolean;
  /** Called as `fetch(url, init)`, with the body as bytes. Default: `globalThis.fetch` at that time. */
  fetch?: typeof fetch;
}

export type ToolChoice = "auto" | "none" | "required" | { name: string };

export type ReasoningEffort = "none" | "low" | "medium" | "high";

export interface ChatRequest {
  /** The agent's system prompt, if it has one, is the first. */
  messages: Message[];
  tools: ToolDefinition[];
  toolChoice?: ToolChoice;
  temperature?: number;
  maxTokens?: number;
  reasoning?: ReasoningEffort;
  outputSchema?: JsonSchema;
}

export interface ChatResponse {
  content?: string;
  toolCalls?: (Omit<ToolCall, "id"> & { id?: string })[];
  reasoning?: string;
  /** Comes back on this message in later requests to the same adapter, and goes to no other. */
  native?: unknown;
  finishReason?: FinishReason;
  usage?: Partial<Usage>;
}

export type StreamChunk =
  | { type: "text_delta" | "reasoning_delta"; content: string }
  | { type: "tool_call"; id?: string; name: string; args: unknown }
  | ({ type: "finish" } & Pick<ChatResponse, "native" | "finishReason" | "usage">);

/** Any other transport or framework. One method is enough. */
export interface ModelAdapter {
  chat?(request: ChatRequest, options: { signal: AbortSignal }): Promise<ChatResponse>;
  chatStream?(request: ChatRequest, options: { signal: AbortSignal }): AsyncIterable<StreamChunk>;
  embed?(texts: string[], options: { signal: AbortSignal }): Promise<ArrayLike<number>[]>;
}

/** Never holds a key, a header's value, or a URL's credentials or query. */
export interface ModelInfo extends Required<Omit<ModelTraits, "price">>, Pick<ModelTraits, "price"> {
  protocol: Protocol | "adapter";
  model?: string;
  baseURL?: string;
}

export type ModelRef = string | ModelConfig | ModelAdapter;

/** A list is a fallback chain. */
export type ModelChoice = ModelRef | readonly ModelRef[];
