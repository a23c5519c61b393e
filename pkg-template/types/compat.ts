/** The four common levels of reasoning. */
export type ReasoningEffort = "none" | "low" | "medium" | "high";

/** How much a model reasons. From least to most: none, minimal, low, medium, high, xhigh and max. */
export type ReasoningLevel = ReasoningEffort | "minimal" | "xhigh" | "max";

/**
 * What a server takes. Set a field only where the built-in profile is wrong: a field that you set is never changed,
 * not even after a refusal.
 */
export interface Compat {
  /** The server's name, for one behind your own proxy. Default: the server that `baseURL`'s host shows. */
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

  /** Whether user and assistant must take turns. It implies `userFirst`, and one system message at the start. */
  alternateRoles?: boolean;
  /** Whether the first message after the system prompt must be the user's. */
  userFirst?: boolean;
  /** Whether a request may end with an assistant message. If not, "Continue." is added. */
  prefill?: boolean;
  /** Where system messages may stand. With `"first"` they are joined, and with `"none"` sent as the user's. */
  systemMessages?: "anywhere" | "first" | "none";
  /** Whether earlier calls and results can be sent as such. If not, they are sent as text. */
  toolMessages?: boolean;
  /** Whether an earlier step may hold several calls. If not, each is sent as a step of its own. */
  parallelCalls?: boolean;
  /** `"short"` is nine letters or digits. `"none"` leaves ids out, which only the `gemini` protocol allows. */
  callIds?: "any" | "short" | "none";
  /** Whether a user message may be blank. If not, "(empty)" is sent. */
  blankMessages?: boolean;
  /** The same, for a tool's result. */
  blankResults?: boolean;
  /** Whether a reply with calls and no text has `content: null`. If not, it has `""`. */
  nullContent?: boolean;

  /** The types of file that the model reads, such as `"application/pdf"` or `"image/*"`. A note replaces any other. */
  media?: readonly string[];
  /** The types that a tool's result can hold. Any other follows in a user message. */
  resultMedia?: readonly string[];
  /** Whether an error result can hold files too. */
  mediaInErrors?: boolean;
  /** A note replaces a larger image. */
  maxImageBytes?: number;

  /** Whether the model takes `temperature`: always, never, or only while it does not reason. */
  temperature?: boolean | "withoutReasoning";
  /** The same, for `topP`. */
  topP?: boolean | "withoutReasoning";
  /** The same, for `stopSequences`. */
  stopSequences?: boolean | "withoutReasoning";
  /** The same, for a `toolChoice` that forces a call. */
  forcedChoice?: boolean | "withoutReasoning";
  /** Whether the model takes both at once. If not, `topP` is left out. */
  temperatureWithTopP?: boolean;
  /** Whether the model takes `seed`. */
  seed?: boolean;
  /** The server's name for `seed`. */
  seedField?: string;
  /** The server's name for `maxTokens`, over `openai-compat`. */
  maxTokensField?: string;
  /** A lower `maxTokens` is raised to this. */
  minOutputTokens?: number;
  /** Whether the server takes `stream_options`, without which some report no usage. */
  streamUsage?: boolean;
  /** Whether the server takes `cache_control`. */
  cacheMarks?: boolean;

  /** The levels that the model takes. With none, `reasoning` is left out. */
  reasoningLevels?: readonly ReasoningLevel[];
  /** Whether the model reasons when `reasoning` is not set. */
  reasonsByDefault?: boolean;
  /** Whether a level is sent as a number of tokens, over `anthropic` and `gemini`. */
  reasoningBudget?: boolean;
  /** Whether the model can reason in a request with tools. If not, it is asked for `"none"`. */
  reasoningWithTools?: boolean;
  /** Whether a summary of the reasoning is asked for, over `openai-responses`. */
  reasoningSummary?: boolean;
  /** Whether encrypted reasoning is asked for, over `openai-responses`. */
  encryptedReasoning?: boolean;
  /** How reasoning goes back over `openai-compat`. `"required"` gives every reply with calls a `reasoning_content`. */
  reasoningEcho?: "asGiven" | "required" | "never";
  /** Whether thinking that came without a signature goes back, over `anthropic`. */
  unsignedThinking?: boolean;
  /** Whether calls need Gemini's signature, over `openai-compat`. Another model's calls then get a stand-in. */
  signedCalls?: boolean;
  /** The `thinking.type` that is sent for the level `"none"`, such as `"disabled"`. */
  thinkingOff?: string;
  /** Whether a `<think>` tag at the start of a reply holds reasoning. Default: only when the agent has `output`. */
  thinkTags?: boolean;

  /** The dialect to which JSON Schemas are adapted. `"plain"` keeps only their structure, and describes the rest. */
  schemas?: "openai" | "anthropic" | "gemini" | "plain" | "original";
  /** Whether a tool may be `strict`. */
  strictTools?: boolean;
  /** How `output` is asked for. With the last two, the schema goes in the system prompt. */
  outputFormat?: "json_schema" | "json_object" | "prompt";
  /** Whether that can be asked for beside tools. If not, the schema goes in the system prompt. */
  outputWithTools?: boolean;

  /** The header that carries `apiKey`. */
  keyHeader?: string;
  /** `"base64"` is OpenAI's compact reply. `"predict"` and `"embedContent"` are Vertex's two endpoints. */
  embeddingFormat?: "default" | "base64" | "predict" | "embedContent";
  /** The most texts in one request for embeddings. */
  embeddingBatch?: number;
}
