//! Reads what a server's refusal names as its cause, and lists what may cure it.
//!
//! The phrases are from llama.cpp's server with open models' chat templates, and from the vendors' errors as public bug
//! reports quote them. A remedy is tried only if it changes the request, and kept only if the refusal then goes away.
//! A `Fact` outlives its conversation, so its phrases must be ones that no single bad input can cause.

use super::compat::has_word;
use crate::error::{Code, Error};
use crate::substring;

#[derive(Clone, Copy, PartialEq)]
pub enum Remedy {
    /// Fields of `Compat`, which hold for all of the model's requests.
    Fact(&'static str),
    /// The same, where the fault may lie with this agent's tools or this history.
    Once(&'static str),
    /// Ask for another level of reasoning.
    OtherLevel,
    /// Leave out what providers wanted echoed of the earlier replies, such as reasoning that another account encrypted.
    WithoutNative,
    /// Of that, leave out only the container in which code ran.
    WithoutContainer,
    /// The model reads no file of these families.
    WithoutMedia(&'static [&'static str]),
    /// Some file of this conversation is at fault.
    WithoutBadFiles,
    /// The files are too many, or too large together.
    WithFewerFiles,
}

use Remedy::{
    Fact, Once, OtherLevel, WithFewerFiles, WithoutBadFiles, WithoutContainer, WithoutMedia, WithoutNative,
};

enum Wording {
    /// The message has one of these phrases.
    Says(&'static [&'static str]),
    /// It has one of these, one of [`DENIALS`] and none of [`RANGES`]. A value that is only out of range is the caller's to mend.
    Denies(&'static [&'static str]),
    /// It has one of these, which nothing then narrows: "support images", but not "support images over 5 MB".
    SaysOfAllFiles(&'static [&'static str]),
}

use Wording::{Denies, Says, SaysOfAllFiles};

#[rustfmt::skip]
const DENIALS: &[&str] = &[
    "unsupported", "not support", "n't support", "not allowed", "not permitted", "not enabled", "not available",
    "unavailable", "unknown", "unrecognized", "unexpected", "deprecated", "cannot be used", "cannot pass", "may not", "may only", "incompatible",
    "only 1", "extra_forbidden", "must be unset",
];
const RANGES: &[&str] = &["between", "greater than", "less than", "range", "at most"];
/// What may follow a phrase without narrowing it.
const CLAUSE_ENDS: [&str; 9] =
    [".", ",", "\"", " - ", " (param", " for this model", " by this model", " with this model", " model"];

const ALTERNATION: Wording = Says(&[
    "must alternate",
    "should alternate",
    "alternate with",
    "alternating",
    "successive user",
    "unexpected role",
    "tool message outside",
    "no previous assistant",
]);
const SCHEMA: Wording = Says(&[
    "invalid schema",
    "invalid json schema",
    "input_schema",
    "function_declarations",
    "schema conversion",
    "grammar",
    "xgrammar",
    "keyword",
    "schema contains",
    "too complex",
    "too many states",
    "union types",
    "optional parameters",
    "strict",
]);
const OUTPUT_FORMAT: Wording = Denies(&[
    "response_format",
    "response format",
    "json_schema",
    "json mode",
    "output_config",
    "output format",
]);

/// In the order in which they are tried. What drops content comes last.
#[rustfmt::skip]
const RULES: &[(Wording, Remedy)] = &[
    (ALTERNATION, Fact(r#"{"alternateRoles":true}"#)),
    (Says(&["system message", "system role", "system prompt", "got system", "'system'", "message role", "invalid role", "only user"]), Fact(r#"{"systemMessages":"first"}"#)),
    (Denies(&["system role", "system message", "'system'", "developer instruction"]), Fact(r#"{"systemMessages":"none"}"#)),
    (Says(&["no user query", "start with a user", "first message", "first user message", "after a user turn"]), Fact(r#"{"userFirst":true}"#)),
    (Says(&["prefill", "end with a user", "last role", "last message", "messages at the end", "trailing whitespace"]), Fact(r#"{"prefill":false}"#)),
    (Says(&["call id", "call_id", "tool_use.id"]), Fact(r#"{"callIds":"short"}"#)),
    (Says(&["unknown name \"id\""]), Fact(r#"{"callIds":"none"}"#)),
    (Says(&["single tool", "one tool call", "parallel tool", "multiple tool calls"]), Fact(r#"{"parallelCalls":false}"#)),
    (Says(&["non-empty", "non-whitespace", "be empty", "is blank"]), Fact(r#"{"blankMessages":false,"blankResults":false}"#)),
    (Says(&["'null'", "got null", "be null", "nonetype", "content is required", "must be a string"]), Fact(r#"{"nullContent":false}"#)),
    (Says(&["output of tool call", "multimodal function response"]), Fact(r#"{"resultMedia":[]}"#)),
    // Gemma 2's template has no tool role, and says so in the same words.
    (ALTERNATION, Fact(r#"{"alternateRoles":true,"toolMessages":false}"#)),
    (Says(&["only user and assistant", "user or assistant roles"]), Fact(r#"{"toolMessages":false}"#)),
    (Says(&["toolconfig field", "without `tools"]), Once(r#"{"toolMessages":false}"#)),

    (Says(&["must be passed back", "reasoning_content is missing", "missing `reasoning_content"]), Fact(r#"{"reasoningEcho":"required"}"#)),
    (Says(&["missing a thought_signature", "missing a `thought_signature"]), Fact(r#"{"signedCalls":true}"#)),
    (Denies(&["reasoning_content", "reasoning_details", ".reasoning", "'reasoning'", "reasoning is not", "content and thinking"]), Fact(r#"{"reasoningEcho":"never"}"#)),
    (Denies(&["encrypted content is", "'include'", "`include`", "param: include"]), Fact(r#"{"encryptedReasoning":false}"#)),
    (Says(&["reasoning summar", "reasoning.summary"]), Fact(r#"{"reasoningSummary":false}"#)),
    (Says(&["thinking.type.enabled"]), Fact(r#"{"reasoningBudget":false}"#)),
    (Says(&["adaptive thinking", "'adaptive'", "thinking level is not"]), Fact(r#"{"reasoningBudget":true}"#)),
    (Says(&["tools with reasoning"]), Fact(r#"{"reasoningWithTools":false,"reasonsByDefault":true}"#)),

    (Says(&["cannot both"]), Fact(r#"{"temperatureWithTopP":false}"#)),
    (Denies(&["temperature"]), Fact(r#"{"temperature":"withoutReasoning"}"#)),
    (Denies(&["temperature"]), Fact(r#"{"temperature":false}"#)),
    (Denies(&["top_p"]), Fact(r#"{"topP":"withoutReasoning"}"#)),
    (Denies(&["top_p"]), Fact(r#"{"topP":false}"#)),
    (Denies(&["stop"]), Fact(r#"{"stopSequences":false}"#)),
    (Denies(&["seed"]), Fact(r#"{"seed":false}"#)),
    (Denies(&["tool_choice", "tool choice"]), Fact(r#"{"forcedChoice":"withoutReasoning"}"#)),
    (Denies(&["tool_choice", "tool choice"]), Fact(r#"{"forcedChoice":false}"#)),
    (Denies(&["max_completion_tokens"]), Fact(r#"{"maxTokensField":"max_completion_tokens"}"#)),
    (Denies(&["max_completion_tokens"]), Fact(r#"{"maxTokensField":"max_tokens"}"#)),
    (Denies(&["stream_options"]), Fact(r#"{"streamUsage":false}"#)),
    (Denies(&["cache_control"]), Fact(r#"{"cacheMarks":false}"#)),
    (Says(&["effort", "reasoningeffort", "thinking level", "thinking_level", "thinking.type", "support thinking", "reasoning is mandatory", "thinking mode", "parameter: 'reasoning'"]), OtherLevel),

    (Says(&["combined with tool", "calling with a response mime", "incompatible with \"response_format", "tools and response_format"]), Fact(r#"{"outputWithTools":false}"#)),
    (SCHEMA, Once(r#"{"strictTools":false}"#)),
    (SCHEMA, Once(r#"{"strictTools":false,"schemas":"plain"}"#)),
    (SCHEMA, Once(r#"{"strictTools":false,"schemas":"plain","outputFormat":"prompt"}"#)),
    (OUTPUT_FORMAT, Fact(r#"{"outputFormat":"json_object"}"#)),
    (OUTPUT_FORMAT, Fact(r#"{"outputFormat":"prompt"}"#)),

    (Says(&["encrypted", "signature", "thinking block", "`thinking`", "different conversation", "type 'reasoning'", "item with id", "].id", "container", "server_tool_use", "srvtoolu_", "mcptoolu_", "parameter: 'input["]), WithoutNative),
    // Anthropic gives no reason when a container has expired.
    (Says(&["http 500"]), WithoutContainer),

    (SaysOfAllFiles(&["image input is not supported", "support image input", "support image inputs", "support images", "support vision", "supported by certain models", "variant `image_url`", "images are not supported", "required for image input"]), WithoutMedia(&["image"])),
    (SaysOfAllFiles(&["audio input is not supported", "support audio input", "accept audio input", "variant `input_audio`"]), WithoutMedia(&["audio"])),
    (SaysOfAllFiles(&["unsupported content[].type", "variant `file`", "support file input", "part type: file"]), WithoutMedia(&["application", "video"])),
    (SaysOfAllFiles(&["not a multimodal", "not support multimodal", "not support multimodal inputs"]), WithoutMedia(&["image", "audio", "video", "application"])),
    (Says(&["http 413", "(s) may be provided", "too many image", "too much media", "number of images", "images per", "images in", "many-image", "pdf pages"]), WithFewerFiles),
    (Says(&["image", "audio", "video", "pdf", "document ", "document.", "file", "media", "mime", "base64", "download", "inline", "content type", "must be a string"]), WithoutBadFiles),
];

/// What a server said in refusing a request.
pub struct Refusal {
    /// In lower case.
    text: String,
}

impl Refusal {
    /// `None` for a failure that the request's shape cannot have caused. Some servers refuse with a 500.
    pub fn of(error: &Error) -> Option<Self> {
        let text = error.message().to_ascii_lowercase();
        match (error.code(), error.status()) {
            (Code::BadRequest, _) | (Code::Provider, Some(500)) => Some(Self { text }),
            // Too many bytes. Whatever else it says is not about the request's form.
            (Code::ContextOverflow, Some(413)) => Some(Self { text: "http 413".to_owned() }),
            _ => None,
        }
    }

    /// Each with a number that tells its rule from the others. If the failure `may_pass` by itself, only those whose
    /// phrases leave no doubt.
    pub fn remedies(&self, may_pass: bool) -> Vec<(usize, Remedy)> {
        let mut remedies = Vec::new();
        for (number, rule) in RULES.iter().enumerate() {
            let is_certain = matches!(rule, (Says(_), Fact(_)) | (SaysOfAllFiles(_), _));
            if self.has(&rule.0) && (is_certain || !may_pass) {
                remedies.push((number, rule.1));
            }
        }
        remedies
    }

    pub fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| has_word(&self.text, phrase))
    }

    /// Whether `word` stands in it by itself, and not within a name such as `max_tokens`.
    pub fn names(&self, word: &str) -> bool {
        self.words().any(|it| it == word)
    }

    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        self.words().filter_map(|word| word.parse().ok())
    }

    /// The steps of a path into the request's body, as in `messages.0.content.1` or `input[0].content[1]`.
    pub fn path(&self) -> Vec<&str> {
        let is_in_path =
            |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.' | '[' | ']');
        for path in self.text.split(|letter| !is_in_path(letter)) {
            let steps = path.split(['.', '[', ']']).filter(|step| !step.is_empty());
            let steps: Vec<_> =
                steps.skip_while(|step| !["messages", "input", "contents"].contains(step)).collect();
            if steps.len() > 1 {
                return steps;
            }
        }
        Vec::new()
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
    }

    fn has(&self, wording: &Wording) -> bool {
        match wording {
            Says(phrases) => self.says(phrases),
            Denies(phrases) => self.says(phrases) && self.says(DENIALS) && !self.says(RANGES),
            SaysOfAllFiles(phrases) => phrases.iter().any(|phrase| {
                let ends =
                    |rest: &str| rest.is_empty() || CLAUSE_ENDS.iter().any(|end| rest.starts_with(end));
                substring::split_once(&self.text, phrase).is_some_and(|(_, rest)| ends(rest))
            }),
        }
    }
}
