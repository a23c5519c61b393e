/** The four most common reasoning levels. */
export type ReasoningEffort = "none" | "low" | "medium" | "high";

/** How much a model reasons. From least to most: none, minimal, low, medium, high, xhigh and max. */
export type ReasoningLevel = ReasoningEffort | "minimal" | "xhigh" | "max";

/**
 * Describes what a server accepts. Set a field only where the built-in profile is wrong. agentfold never
 * overrides a field that you set, even if the server refuses a request.
 */
export interface Compat {
  /** Which known server is behind your proxy. Default: recognised from the host in `baseURL`. */
  profile?:
    | "openai"
    | "azure"
    | "anthropic"
    | "vertex"
    | "gemini"
    | "workers-ai"
    | "openrouter"
    | "deepseek"
    | "groq"
    | "cerebras"
    | "mistral"
    | "xai"
    | "ollama"
    | "vllm"
    | "llama.cpp";

  /**
   * Whether user and assistant messages must alternate. This implies `userFirst`, and a single system message
   * at the start.
   */
  alternateRoles?: boolean;
  /** Whether the first message after the system prompt must be the user's. */
  userFirst?: boolean;
  /** Whether a request may end with an assistant message. If not, "Continue." is added. */
  prefill?: boolean;
  /**
   * Where system messages may appear. `"first"` joins them into one message at the start, and `"none"` sends
   * them as user messages.
   */
  systemMessages?: "anywhere" | "first" | "none";
  /** Whether the history may contain tool calls and results. If not, they are sent as text. */
  toolMessages?: boolean;
  /** Whether one reply in the history may have several calls. If not, each is sent as its own step. */
  parallelCalls?: boolean;
  /**
   * The form of call ids. `"short"` is nine letters or digits. `"none"` leaves ids out, which only the
   * `gemini` protocol allows.
   */
  callIds?: "any" | "short" | "none";
  /** Whether a user message may be blank. If not, "(empty)" is sent. */
  blankMessages?: boolean;
  /** Whether a tool result may be blank. If not, "(empty)" is sent. */
  blankResults?: boolean;
  /** Whether a reply with calls and no text has `content: null`. If not, it has `""`. */
  nullContent?: boolean;

  /**
   * The file types that the model can read, such as `"application/pdf"` or `"image/*"`. Any other file is
   * replaced by a note.
   */
  media?: readonly string[];
  /** The file types allowed in a tool result. Any other file is sent in a user message after it. */
  resultMedia?: readonly string[];
  /** Whether an error result may contain files too. */
  mediaInErrors?: boolean;
  /** An image larger than this is replaced by a note. */
  maxImageBytes?: number;

  /** Whether the model accepts `temperature`: always, never, or only when it is not reasoning. */
  temperature?: boolean | "withoutReasoning";
  /** Whether the model accepts `topP`: always, never, or only when it is not reasoning. */
  topP?: boolean | "withoutReasoning";
  /** Whether the model accepts `stopSequences`: always, never, or only when it is not reasoning. */
  stopSequences?: boolean | "withoutReasoning";
  /** Whether `toolChoice` may force a call: always, never, or only when the model is not reasoning. */
  forcedChoice?: boolean | "withoutReasoning";
  /** Whether the model accepts `temperature` and `topP` together. If not, `topP` is left out. */
  temperatureWithTopP?: boolean;
  /** Whether the model accepts `seed`. */
  seed?: boolean;
  /** The server's name for `seed`. */
  seedField?: string;
  /** The server's name for `maxTokens`, in the `openai-compat` protocol. */
  maxTokensField?: string;
  /** A lower `maxTokens` is raised to this number. */
  minOutputTokens?: number;
  /** Whether the server accepts `stream_options`. Some servers report no usage without it. */
  streamUsage?: boolean;
  /** Whether the server accepts `cache_control`. */
  cacheMarks?: boolean;

  /** The reasoning levels that the model accepts. If the list is empty, `reasoning` is left out. */
  reasoningLevels?: readonly ReasoningLevel[];
  /** Whether the model reasons when `reasoning` is not set. */
  reasonsByDefault?: boolean;
  /** Whether to send the level as a number of tokens, in the `anthropic` and `gemini` protocols. */
  reasoningBudget?: boolean;
  /** Whether the model can reason in a request with tools. If not, the level `"none"` is sent. */
  reasoningWithTools?: boolean;
  /** Whether to ask for a summary of the reasoning, in the `openai-responses` protocol. */
  reasoningSummary?: boolean;
  /** Whether to ask for encrypted reasoning, in the `openai-responses` protocol. */
  encryptedReasoning?: boolean;
  /**
   * How earlier reasoning is sent back, in the `openai-compat` protocol. `"required"` adds a
   * `reasoning_content` to every reply that has calls.
   */
  reasoningEcho?: "asGiven" | "required" | "never";
  /** Whether to send back thinking that has no signature, in the `anthropic` protocol. */
  unsignedThinking?: boolean;
  /**
   * Whether calls need Gemini's signature, in the `openai-compat` protocol. Calls that another model made
   * then get a placeholder signature.
   */
  signedCalls?: boolean;
  /** The `thinking.type` that is sent for the level `"none"`, such as `"disabled"`. */
  thinkingOff?: string;
  /**
   * Whether to read `<think>…</think>` at the start of a reply as reasoning. Default: only when the agent has
   * `output`.
   */
  thinkTags?: boolean;

  /**
   * The dialect to which JSON Schemas are adapted. `"plain"` keeps only the structure, and moves the other
   * constraints into descriptions.
   */
  schemas?: "openai" | "anthropic" | "gemini" | "plain" | "original";
  /** Whether a tool may be `strict`. */
  strictTools?: boolean;
  /**
   * How to ask for `output`. With `"json_object"` and `"prompt"`, the schema is added to the system prompt.
   */
  outputFormat?: "json_schema" | "json_object" | "prompt";
  /**
   * Whether `outputFormat` works in a request with tools. If not, the schema is added to the system prompt.
   */
  outputWithTools?: boolean;

  /** The header that carries `apiKey`. */
  keyHeader?: string;
  /**
   * How to ask for embeddings. `"base64"` is OpenAI's compact format. `"predict"` and `"embedContent"` are
   * Vertex's two endpoints.
   */
  embeddingFormat?: "default" | "base64" | "predict" | "embedContent";
  /** The most texts in one embedding request. */
  embeddingBatch?: number;
}
