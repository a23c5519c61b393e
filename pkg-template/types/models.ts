import type { Compat, ReasoningEffort, ReasoningLevel } from "./compat.js";
import type { FinishReason, Message, ToolCall, Usage } from "./messages.js";
import type { JsonSchema } from "./schemas.js";
import type { ToolDefinition } from "./tools.js";

/** The API that a server speaks. `openai-compat` is Chat Completions. */
export type Protocol = "openai-compat" | "openai-responses" | "anthropic" | "gemini";

/** What routing knows of a model, however it is reached. */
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

/** A model that is reached over one of the built-in protocols. */
export interface ModelConfig extends ModelTraits {
  protocol: Protocol;
  /** The provider's name for it. */
  model: string;
  /** Up to the version, as in `https://api.openai.com/v1`. Default: the vendor's. */
  baseURL?: string;
  /** A function is asked again for each request. */
  apiKey?: string | (() => string | Promise<string>);
  /** Added to each request. They replace the protocol's own of the same name. A function is asked for each request. */
  headers?: Record<string, string> | (() => Record<string, string> | Promise<Record<string, string>>);
  /** Merged into each request: objects key by key, arrays joined, and `null` removes a field. */
  body?: Record<string, unknown>;
  /** Default `true`. A JSON reply is understood either way. */
  stream?: boolean;
  /** Called as `fetch(url, init)`, with the body as bytes. Default: `globalThis.fetch` at that time. */
  fetch?: typeof fetch;
  /** What this server takes. Each field overrides the built-in profile. */
  compat?: Compat;
  /** How long the provider caches a prompt, where it must be asked to: Claude, at Anthropic or OpenRouter. Default `"5m"`. */
  cache?: false | { ttl?: "5m" | "1h" };
}

/** Whether the model may call a tool, must not, must call some, or must call the one named. */
export type ToolChoice = "auto" | "none" | "required" | { name: string };

/**
 * What an adapter is asked for one model turn. `reasoning` is the agent's own, so type an adapter with
 * `ChatRequest<ReasoningLevel>` if its agents ask for `"minimal"`, `"xhigh"` or `"max"`.
 */
export interface ChatRequest<Level extends ReasoningLevel = ReasoningEffort> {
  /** The agent's system prompt, if it has one, is the first. */
  messages: Message[];
  tools: ToolDefinition[];
  toolChoice?: ToolChoice;
  temperature?: number;
  topP?: number;
  stopSequences?: string[];
  seed?: number;
  maxTokens?: number;
  reasoning?: Level;
  /** The run's `output`. The reply's `content` must then be JSON that fits it. */
  outputSchema?: JsonSchema;
}

/** One whole turn, from an adapter's `chat`. */
export interface ChatResponse {
  content?: string;
  /** A call without an id is given one. */
  toolCalls?: (Omit<ToolCall, "id"> & { id?: string })[];
  reasoning?: string;
  /** Comes back on this message in later requests to the same adapter, and goes to no other. */
  native?: unknown;
  finishReason?: FinishReason;
  usage?: Partial<Usage>;
}

/** A piece of a turn, from an adapter's `chatStream`. A call comes whole. */
export type StreamChunk =
  | { type: "text_delta" | "reasoning_delta"; content: string }
  | { type: "tool_call"; id?: string; name: string; args: unknown }
  | ({ type: "finish" } & Pick<ChatResponse, "native" | "finishReason" | "usage">);

/**
 * Any other transport or framework. One method is enough. An adapter that is not registered may hold its
 * `ModelTraits` beside its methods.
 */
export interface ModelAdapter {
  chat?(request: ChatRequest, options: { signal: AbortSignal }): Promise<ChatResponse>;
  /** Preferred to `chat`. */
  chatStream?(request: ChatRequest, options: { signal: AbortSignal }): AsyncIterable<StreamChunk>;
  /** One vector for each text, in order. */
  embed?(texts: string[], options: { signal: AbortSignal }): Promise<ArrayLike<number>[]>;
  /** @internal Whether it asks for an output that is no object under the key `value`. */
  readonly $wrapsOutput?: boolean;
  /** @internal What its models take. */
  readonly $compat?: Compat;
}

/** A registered model. It never holds a key, a header's value, or a URL's credentials or query. */
export interface ModelInfo extends Required<Omit<ModelTraits, "price">>, Pick<ModelTraits, "price"> {
  protocol: Protocol | "adapter";
  model?: string;
  baseURL?: string;
}

/** A registered id, a configuration or an adapter. */
export type ModelRef = string | ModelConfig | ModelAdapter;

/** A model, or a fallback chain: a request goes to the first that is cleared for it and answers. */
export type ModelChoice = ModelRef | readonly ModelRef[];
