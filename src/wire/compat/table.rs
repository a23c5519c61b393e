//! What is known of each server and model. Each row's comment is its source.
//!
//! Packages are as of @ai-sdk/openai 4.0.133 and its siblings, and @earendil-works/pi-ai 1.11 ("pi").

use super::condition::Condition::{self, Before, Model, Protocol, Server, Since};

/// The values of `compat.profile`, with the ends of the hosts at which each is assumed. `*` stands for any text.
pub const SERVERS: [(&str, &[&str]); 15] = [
    ("openai", &[".openai.com"]),
    // Other hosts of Azure's, such as cloudapp.azure.com, serve whatever their owners run.
    (
        "azure",
        &[".openai.azure.*", ".cognitiveservices.azure.*", ".ai.azure.*", ".api.cognitive.microsoft.com"],
    ),
    ("anthropic", &[".anthropic.com"]),
    ("vertex", &["aiplatform*.googleapis.com"]),
    ("gemini", &[".googleapis.com"]),
    ("workers-ai", &[".api.cloudflare.com"]),
    ("openrouter", &[".openrouter.ai"]),
    ("deepseek", &[".deepseek.com"]),
    ("groq", &[".groq.com"]),
    ("cerebras", &[".cerebras.ai"]),
    ("mistral", &[".mistral.ai"]),
    ("xai", &[".x.ai"]),
    ("ollama", &[".ollama.com", ":11434"]),
    ("vllm", &[]),
    ("llama.cpp", &[]),
];

/// A server that no row is about is sent all that was asked for, and its refusals tell the rest. A flag that is not
/// named here is false. Gemini takes 100 texts to embed. OpenAI takes 2,048, but that reply would be larger than we read.
pub const DEFAULTS: &str = r#"{
"prefill":true,"systemMessages":"anywhere","toolMessages":true,"parallelCalls":true,"callIds":"any",
"blankMessages":true,"blankResults":true,"nullContent":true,
"media":["image/*","audio/*","video/*","application/*","text/*"],"resultMedia":["*"],"mediaInErrors":true,
"temperature":true,"topP":true,"temperatureWithTopP":true,"stopSequences":true,"seed":true,"seedField":"seed",
"maxTokensField":"max_tokens","minOutputTokens":1,"forcedChoice":true,"streamUsage":true,
"reasoningLevels":["none","minimal","low","medium","high","xhigh","max"],"reasoningWithTools":true,
"reasoningSummary":true,"reasoningEcho":"asGiven","encryptedReasoning":true,"thinkingOff":"",
"schemas":"openai","strictTools":true,"outputFormat":"json_schema","outputWithTools":true,
"keyHeader":"authorization","embeddingFormat":"default","embeddingBatch":100}"#;

const CHAT: Condition = Protocol("openai-compat");
const RESPONSES: Condition = Protocol("openai-responses");
const CHAT_OR_RESPONSES: Condition = Protocol("openai-compat openai-responses");
const MESSAGES: Condition = Protocol("anthropic");
const GENERATE_CONTENT: Condition = Protocol("gemini");
const GPT: Condition = Model("gpt-5 gpt-6");

const NO_LEVELS: &str = r#"{"reasoningLevels":[]}"#;
const LOW_TO_HIGH: &str = r#"{"reasoningLevels":["low","medium","high"]}"#;
const MINIMAL_TO_HIGH: &str = r#"{"reasoningLevels":["minimal","low","medium","high"]}"#;
const NONE_TO_HIGH: &str = r#"{"reasoningLevels":["none","low","medium","high"]}"#;
const LOW_TO_XHIGH: &str = r#"{"reasoningLevels":["low","medium","high","xhigh"]}"#;
const NONE_TO_XHIGH: &str = r#"{"reasoningLevels":["none","low","medium","high","xhigh"]}"#;
const LOW_TO_MAX: &str = r#"{"reasoningLevels":["low","medium","high","xhigh","max"]}"#;
const NONE_TO_MAX: &str = r#"{"reasoningLevels":["none","low","medium","high","xhigh","max"]}"#;
const ALWAYS_REASONS: &str =
    r#"{"reasonsByDefault":true,"temperature":false,"topP":false,"stopSequences":false}"#;
const SAMPLING_WITHOUT_REASONING: &str = r#"{"temperature":"withoutReasoning","topP":"withoutReasoning"}"#;
const MAX_COMPLETION_TOKENS: &str = r#"{"maxTokensField":"max_completion_tokens"}"#;
const NO_SAMPLING: &str = r#"{"temperature":false,"topP":false}"#;
const MISTRAL_TEMPLATE: &str = r#"{"callIds":"short","alternateRoles":true}"#;
const CLAUDE_MEDIA: &str =
    r#"{"media":["image/jpeg","image/png","image/gif","image/webp","application/pdf","text/*"]}"#;

/// A row holds where all its conditions do, and a later row overrides an earlier one.
#[rustfmt::skip]
pub const ROWS: &[(&[Condition], &str)] = &[
    // The protocols, from the types of the packages openai, @anthropic-ai/sdk and @google/genai.
    (&[CHAT], r#"{"resultMedia":[]}"#),
    (&[RESPONSES], r#"{"media":["image/*","application/*","text/*"],"stopSequences":false,"seed":false,"minOutputTokens":16}"#),
    (&[MESSAGES], r#"{"keyHeader":"x-api-key","schemas":"anthropic","cacheMarks":true,"blankMessages":false,"seed":false}"#),
    (&[MESSAGES], r#"{"reasoningBudget":true,"thinkingOff":"disabled"}"#),
    (&[MESSAGES], NONE_TO_HIGH),
    (&[MESSAGES], SAMPLING_WITHOUT_REASONING),
    (&[MESSAGES], CLAUDE_MEDIA),
    (&[GENERATE_CONTENT], r#"{"keyHeader":"x-goog-api-key","schemas":"gemini","blankMessages":false,"userFirst":true}"#),
    (&[GENERATE_CONTENT], r#"{"resultMedia":["image/png","image/jpeg","image/webp","application/pdf","text/*"]}"#),
    (&[GENERATE_CONTENT], LOW_TO_HIGH),
    // pi's Anthropic adapter: an error result holds only text, and other makers' thinking goes back unsigned.
    (&[MESSAGES], r#"{"mediaInErrors":false,"unsignedThinking":true}"#),
    // The caller's own code is sent schemas as they were written.
    (&[Protocol("adapter")], r#"{"schemas":"original"}"#),

    // OpenAI and Azure, from the package openai.
    (&[Server("openai azure"), CHAT_OR_RESPONSES], r#"{"embeddingFormat":"base64"}"#),
    (&[Server("openai azure"), CHAT_OR_RESPONSES], SAMPLING_WITHOUT_REASONING),
    (&[Server("openai azure")], MAX_COMPLETION_TOKENS),
    (&[Server("openai azure"), CHAT], r#"{"media":["image/jpeg","image/png","image/gif","image/webp","audio/wav","audio/mpeg","application/pdf"]}"#),
    (&[Server("azure"), CHAT_OR_RESPONSES], r#"{"keyHeader":"api-key"}"#),
    // OpenAI's models on any server, from the model catalog of @ai-sdk/openai.
    (&[Model("gpt-3 gpt-4 chatgpt-4")], r#"{"reasoningLevels":[],"encryptedReasoning":false}"#),
    (&[Model("gpt-oss")], LOW_TO_HIGH),
    (&[Server("openai azure openrouter"), Model("o1 o3 o4")], LOW_TO_HIGH),
    (&[Server("openai azure openrouter"), Model("o1 o3 o4")], ALWAYS_REASONS),
    (&[GPT], MAX_COMPLETION_TOKENS),
    (&[GPT], MINIMAL_TO_HIGH),
    (&[GPT], ALWAYS_REASONS),
    (&[GPT, Since("gpt", (5, 1))], r#"{"reasonsByDefault":false}"#),
    (&[GPT, Since("gpt", (5, 1))], SAMPLING_WITHOUT_REASONING),
    (&[GPT, Since("gpt", (5, 1))], NONE_TO_HIGH),
    (&[GPT, Since("gpt", (5, 2))], NONE_TO_XHIGH),
    (&[GPT, Since("gpt", (5, 5))], r#"{"reasonsByDefault":true}"#),
    (&[GPT, Since("gpt", (5, 6))], NONE_TO_MAX),
    (&[GPT, Model("astra")], LOW_TO_MAX),
    (&[GPT, Since("gpt", (6, 1)), Model("sol")], LOW_TO_MAX),
    (&[Model("gpt-5.2-codex")], LOW_TO_XHIGH),
    (&[GPT, Model("-pro")], r#"{"reasoningLevels":["high"],"reasonsByDefault":true}"#),
    (&[GPT, Model("-pro"), Since("gpt", (5, 2))], r#"{"reasoningLevels":["medium","high","xhigh"]}"#),
    (&[Model("gpt-5-chat")], r#"{"reasoningLevels":[],"temperature":true,"topP":true,"stopSequences":true}"#),
    // openai/openai-openapi#541
    (&[Server("openai azure"), CHAT, GPT, Since("gpt", (5, 4))], r#"{"reasoningWithTools":false}"#),

    // Claude on any server, from the model catalog of @ai-sdk/anthropic. A name without a version counts as 4.6.
    (&[Model("claude")], r#"{"reasoningBudget":false,"reasoningLevels":["none","low","medium","high","max"],"unsignedThinking":false}"#),
    (&[Model("claude")], r#"{"temperatureWithTopP":false,"prefill":false}"#),
    (&[Model("claude")], CLAUDE_MEDIA),
    (&[Before("claude", (4, 6))], r#"{"reasoningBudget":true,"prefill":true}"#),
    (&[Before("claude", (4, 6))], NONE_TO_HIGH),
    (&[Since("claude", (4, 7))], NO_SAMPLING),
    (&[Since("claude", (4, 7))], NONE_TO_MAX),
    (&[Since("claude", (5, 0))], r#"{"reasonsByDefault":true}"#),
    (&[Since("claude", (5, 1))], r#"{"forcedChoice":false}"#),
    (&[Since("claude", (5, 1)), Model("opus")], LOW_TO_MAX),
    (&[Since("claude", (5, 1)), Model("sonnet"), MESSAGES], r#"{"thinkingOff":"between_tools"}"#),
    (&[Model("claude"), Model("haiku")], r#"{"forcedChoice":true}"#),
    (&[Model("claude"), Model("fable mythos")], LOW_TO_MAX),
    (&[Model("claude"), Model("fable mythos")], r#"{"temperature":false,"topP":false,"reasonsByDefault":true}"#),
    (&[Model("claude-mythos-preview")], r#"{"forcedChoice":false}"#),
    // anthropics/claude-code#13383. The limit is 5 MB of base64, says lobehub/lobehub#14711.
    (&[Model("claude")], r#"{"maxImageBytes":3932160}"#),
    (&[Server("anthropic")], r#"{"maxImageBytes":3932160,"unsignedThinking":false}"#),

    // Gemini on any server, from pi's model catalog and its Google adapter.
    (&[Model("gemini")], r#"{"schemas":"gemini"}"#),
    (&[GENERATE_CONTENT, Before("gemini", (3, 7))], MINIMAL_TO_HIGH),
    (&[GENERATE_CONTENT, Model("-pro")], LOW_TO_HIGH),
    (&[GENERATE_CONTENT, Model("-lite")], MINIMAL_TO_HIGH),
    (&[GENERATE_CONTENT, Model("gemma-4")], r#"{"reasoningLevels":["minimal","high"]}"#),
    (&[Model("gemini-1 gemini-2")], r#"{"reasoningBudget":true,"resultMedia":[],"outputWithTools":false,"strictTools":false}"#),
    (&[Model("gemini-1 gemini-2")], NO_LEVELS),
    (&[Model("gemini-2.5")], NONE_TO_HIGH),
    (&[Model("gemini-2.5-pro")], MINIMAL_TO_HIGH),
    // Google's documentation of thought signatures.
    (&[Server("gemini vertex")], r#"{"signedCalls":true}"#),
    // Vertex, from @ai-sdk/google-vertex. Google's documentation gives gemini-embedding-001 one text a request.
    (&[Server("vertex"), GENERATE_CONTENT], r#"{"callIds":"none","embeddingFormat":"predict"}"#),
    (&[Server("vertex"), Model("gemini-embedding")], r#"{"embeddingBatch":1}"#),
    (&[Server("vertex"), Model("gemini-embedding-2")], r#"{"embeddingFormat":"embedContent"}"#),

    // Workers AI, from pi's `requiresNonNullAssistantContent`.
    (&[Server("workers-ai")], r#"{"nullContent":false}"#),
    (&[Model("@cf/")], r#"{"nullContent":false}"#),

    // OpenRouter, from its documentation of prompt caching.
    (&[Server("openrouter"), CHAT, Model("claude")], r#"{"cacheMarks":true}"#),

    // DeepSeek, from @ai-sdk/deepseek and mnfst/modelparams.dev#29.
    (&[Server("deepseek"), CHAT], r#"{"reasoningEcho":"required","thinkingOff":"disabled","outputFormat":"json_object","seed":false}"#),
    (&[Server("deepseek"), CHAT], r#"{"reasoningLevels":["none","low","high","max"],"reasonsByDefault":true,"forcedChoice":"withoutReasoning"}"#),
    (&[Server("deepseek"), Model("deepseek-chat")], r#"{"reasonsByDefault":false}"#),

    // Groq and Cerebras, from @ai-sdk/groq, @ai-sdk/cerebras, vercel/ai#16540 and pi's model catalog.
    (&[Server("groq cerebras")], r#"{"outputWithTools":false,"media":["image/*"]}"#),
    (&[Server("groq cerebras"), Model("llama")], NO_LEVELS),
    (&[Server("groq cerebras"), Model("qwen")], NONE_TO_HIGH),
    (&[Server("groq cerebras"), Model("qwen")], r#"{"thinkTags":true}"#),
    (&[Server("cerebras")], MAX_COMPLETION_TOKENS),

    // Mistral's models on any server, from their chat templates and anomalyco/opencode#1680.
    (&[CHAT, Model("mistral ministral magistral mixtral codestral devstral leanstral pixtral voxtral")], MISTRAL_TEMPLATE),
    // Mistral's own server, from @ai-sdk/mistral and pi's model catalog.
    (&[Server("mistral")], MISTRAL_TEMPLATE),
    (&[Server("mistral")], r#"{"prefill":false,"seedField":"random_seed","reasoningLevels":["none","high"]}"#),
    (&[Server("mistral"), Model("ministral codestral devstral pixtral voxtral mistral-large-2")], NO_LEVELS),
    (&[Server("mistral"), Model("mistral-large-4 mistral-large-latest")], LOW_TO_HIGH),
    (&[Server("mistral"), Model("mistral-5")], r#"{"reasoningLevels":["low","high","max"]}"#),

    // xAI, from the model catalog of @ai-sdk/xai and pi's.
    (&[Server("xai")], NO_LEVELS),
    (&[Server("xai"), Model("grok-3-mini")], r#"{"reasoningLevels":["low","high"]}"#),
    (&[Model("grok-4.3")], NONE_TO_XHIGH),
    (&[Since("grok", (4, 5))], LOW_TO_HIGH),
    (&[Since("grok", (4, 6))], LOW_TO_XHIGH),
    (&[Model("grok-4.20")], NO_LEVELS),

    // Ollama's documentation of OpenAI compatibility, vLLM's `chat_utils.py`, and llama.cpp's server as tried at build
    // 9222: none takes a `file` part.
    (&[Server("ollama vllm llama.cpp"), CHAT], r#"{"media":["image/*","audio/*"]}"#),
];
