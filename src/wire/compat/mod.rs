//! What a server takes, as data. No encoder looks at a host or at a model's name.

mod condition;
mod profile;
mod table;

pub use condition::has_word;
pub use profile::{Profile, Target};

use serde::{Deserialize, Deserializer};

use super::Effort;
use crate::json::Kind;
use crate::read::{self, Count, Name};

/// The option `compat`, with every field settled. `Compat` in `types/compat.ts` says what each means.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Compat {
    #[serde(rename = "profile")]
    _profile: Option<Name>,

    pub alternate_roles: bool,
    pub user_first: bool,
    pub prefill: bool,
    pub system_messages: SystemMessages,
    pub tool_messages: bool,
    pub parallel_calls: bool,
    pub call_ids: CallIds,
    pub blank_messages: bool,
    pub blank_results: bool,
    pub null_content: bool,

    pub media: Vec<String>,
    pub result_media: Vec<String>,
    pub media_in_errors: bool,
    pub max_image_bytes: Option<Count>,

    pub temperature: Support,
    pub top_p: Support,
    pub temperature_with_top_p: bool,
    pub stop_sequences: Support,
    pub seed: bool,
    pub seed_field: Name,
    pub max_tokens_field: Name,
    pub min_output_tokens: u64,
    pub forced_choice: Support,
    pub stream_usage: bool,
    pub cache_marks: bool,

    pub reasoning_levels: Vec<Effort>,
    pub reasons_by_default: bool,
    pub reasoning_budget: bool,
    pub reasoning_with_tools: bool,
    pub reasoning_summary: bool,
    pub reasoning_echo: ReasoningEcho,
    pub encrypted_reasoning: bool,
    pub unsigned_thinking: bool,
    pub signed_calls: bool,
    pub thinking_off: String,
    pub think_tags: Option<bool>,

    pub schemas: Schemas,
    pub strict_tools: bool,
    pub output_format: OutputFormat,
    pub output_with_tools: bool,

    pub key_header: Name,
    pub embedding_format: EmbeddingFormat,
    pub embedding_batch: Count,
}

/// Whether a model takes a setting.
#[derive(Clone, Copy)]
pub enum Support {
    Fixed(bool),
    WithoutReasoning,
}

impl<'de> Deserialize<'de> for Support {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read::checked(deserializer, "true, false or \"withoutReasoning\"", |json| match json.kind() {
            Kind::Boolean => Some(Self::Fixed(json.is_true())),
            _ => json.is("withoutReasoning").then_some(Self::WithoutReasoning),
        })
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SystemMessages {
    Anywhere,
    First,
    None,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum CallIds {
    Any,
    Short,
    None,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ReasoningEcho {
    AsGiven,
    Required,
    Never,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Schemas {
    Original,
    OpenAi,
    Anthropic,
    Gemini,
    Plain,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OutputFormat {
    JsonSchema,
    JsonObject,
    Prompt,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum EmbeddingFormat {
    Default,
    Base64,
    Predict,
    EmbedContent,
}
