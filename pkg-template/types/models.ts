import type { Compat, ReasoningEffort, ReasoningLevel } from "./compat.js";
import type {
  FinishReason,
  Message,
  Part,
  ProviderCall,
  ResponseInfo,
  Scope,
  Source,
  ToolCall,
  Usage,
} from "./messages.js";
import type { JsonSchema } from "./schemas.js";
import type { ToolDefinition } from "./tools.js";
import type { Transport } from "./transport.js";

/** The API that a server speaks. `"openai-compat"` is OpenAI's Chat Completions. */
export type Protocol = "openai-compat" | "openai-responses" | "anthropic" | "gemini";

/** A tool that the provider runs itself, such as web search, file search or code execution. */
export interface ProviderTool {
  /** The tool as the provider's API takes it in its list of tools, such as `{ type: "web_search" }`. */
  definition: object;
  /** Labels each reply that used the tool. */
  scope?: Scope;
  /**
   * The labels that the tool may receive. It is left out of a request that has any other, with a `warning` event.
   * Default: it is offered with every request that the model may receive.
   */
  allowScopes?: string[];
}

/** The id, scopes, rate limits, price and own tools of a model or an adapter. */
export interface ModelTraits {
  /** The model's name in a registry, in events and in errors. Default: the value of `model`. */
  id?: string;
  /** The scopes that this model may receive. Default: none, so it receives only unlabelled data. */
  allowScopes?: string[];
  /**
   * Rate limits, within one page, process or isolate. Models share them if they have the same `id`, `model`,
   * `baseURL`, key and limits, even if you create the configuration again for each request.
   */
  limits?: { concurrency?: number; requestsPerMinute?: number };
  /** The price of a million tokens. `cacheRead` and `cacheWrite` default to `input`. */
  price?: { input: number; output: number; cacheRead?: number; cacheWrite?: number };
  /** Tools that the provider runs. They are offered beside the agent's own. */
  providerTools?: ProviderTool[];
}

/** A model that agentfold calls over one of its four built-in protocols. */
export interface ModelConfig extends ModelTraits {
  protocol: Protocol;
  /** The provider's name for the model. */
  model: string;
  /**
   * The server's address, up to and including the version, as in `https://api.openai.com/v1`. In a page it
   * may be a path, such as `/llm/v1`. A query string is kept. Default: the address of the protocol's vendor.
   */
  baseURL?: string;
  /**
   * The key, or a function that is called before each request and returns the key. agentfold reads no
   * environment variable. Anyone who can open a web page can read a key that is in it.
   */
  apiKey?: string | (() => string | Promise<string>) | undefined;
  /**
   * Extra headers, or a function that is called before each request and returns them. They replace
   * agentfold's own headers of the same name.
   */
  headers?: Record<string, string> | (() => Record<string, string> | Promise<Record<string, string>>);
  /**
   * Vendor options to merge into each request's body. Objects are merged key by key, arrays are joined, and
   * `null` removes a field.
   */
  body?: Record<string, unknown>;
  /** Whether to ask for a streamed reply. A plain JSON reply is understood either way. Default: `true`. */
  stream?: boolean;
  /**
   * Your own `fetch`. It is called as `fetch(url, init)`, with the body as bytes. Default: whatever
   * `globalThis.fetch` is when the request is sent.
   */
  fetch?: typeof fetch;
  /**
   * How replies travel: `webSocket()` or `polling()` from `agentfold/transports`. Only the protocol
   * `openai-responses` takes one. Default: one HTTP request for each reply.
   */
  transport?: Transport;
  /** Describes what this server accepts, where agentfold's built-in profile is wrong. */
  compat?: Compat;
  /**
   * How long Anthropic or OpenRouter caches a prompt for Claude. `false` turns caching off. OpenAI and Gemini
   * cache without being asked. Default: `{ ttl: "5m" }`.
   */
  cache?: false | { ttl?: "5m" | "1h" };
}

/**
 * Whether the model may call a tool (`"auto"`), must not (`"none"`), must call any tool (`"required"`), or
 * must call the named tool.
 */
export type ToolChoice = "auto" | "none" | "required" | { name: string };

/**
 * The request that an adapter receives for one reply. If your agents set `reasoning` to `"minimal"`,
 * `"xhigh"` or `"max"`, use the type `ChatRequest<ReasoningLevel>`.
 */
export interface ChatRequest<Level extends ReasoningLevel = ReasoningEffort> {
  /** The conversation. If the agent has a system prompt, that is the first message. */
  messages: Message[];
  tools: ToolDefinition[];
  /** The definitions of those of the model's `providerTools` that may receive this request. */
  providerTools?: object[];
  toolChoice?: ToolChoice;
  temperature?: number;
  topP?: number;
  stopSequences?: string[];
  seed?: number;
  maxTokens?: number;
  reasoning?: Level;
  /** The run's `output` as a JSON Schema. The reply's `content` must be JSON that matches it. */
  outputSchema?: JsonSchema;
}

/** One complete reply, as returned by an adapter's `chat`. */
export interface ChatResponse {
  content?: string;
  /**
   * agentfold generates an id for a call that has none. Set `providerStatus` on a call that the provider runs
   * itself. agentfold then only reports it, as a `provider_tool` event.
   */
  toolCalls?: (Omit<ToolCall, "id"> & { id?: string; providerStatus?: ProviderCall["status"] })[];
  reasoning?: string;
  /**
   * Any data of your own. It is passed back on this message in later requests to the same adapter, and is
   * never sent to another model.
   */
  native?: unknown;
  finishReason?: FinishReason;
  usage?: Partial<Usage>;
  /** What the provider found or cited. */
  sources?: Source[];
  /** The images and files that the model made. */
  files?: Part[];
  response?: ResponseInfo;
}

/**
 * A piece of a reply, as yielded by an adapter's `chatStream`. Yield each tool call complete. Yield a call with
 * `providerStatus` again, with the same `id`, when its status changes.
 */
export type StreamChunk =
  | { type: "text_delta" | "reasoning_delta"; content: string }
  | { type: "tool_call"; id?: string; name: string; args: unknown; providerStatus?: ProviderCall["status"] }
  | ({ type: "finish" } & Pick<
      ChatResponse,
      "native" | "finishReason" | "usage" | "sources" | "files" | "response"
    >);

/**
 * A model that you implement yourself, over any transport. You need only one of the methods. To give an
 * unregistered adapter an id, scopes, limits or a price, use the type `ModelAdapter & ModelTraits`.
 */
export interface ModelAdapter {
  /** Returns the whole reply at once. */
  chat?(request: ChatRequest, options: { signal: AbortSignal }): Promise<ChatResponse>;
  /** Streams the reply. If the adapter also has `chat`, this method is used instead. */
  chatStream?(request: ChatRequest, options: { signal: AbortSignal }): AsyncIterable<StreamChunk>;
  /** Returns one vector for each text, in the same order. */
  embed?(texts: string[], options: { signal: AbortSignal }): Promise<ArrayLike<number>[]>;
  /** @internal Whether it asks for an output that is no object under the key `value`. */
  readonly $wrapsOutput?: boolean;
  /** @internal What its models take. */
  readonly $compat?: Compat;
}

/**
 * Describes a registered model. It never contains a key, a header's value, or the credentials or query of a
 * URL.
 */
export interface ModelInfo
  extends Required<Omit<ModelTraits, "price" | "providerTools">>,
    Pick<ModelTraits, "price"> {
  protocol: Protocol | "adapter";
  model?: string;
  baseURL?: string;
}

/** One model: the id of a registered model, a configuration, or an adapter. */
export type ModelRef = string | ModelConfig | ModelAdapter;

/**
 * One model, or a list of fallbacks. Each request goes to the first model in the list that may receive its
 * data and that answers.
 */
export type ModelChoice = ModelRef | readonly ModelRef[];
