//! What is said in a conversation, in a form that belongs to no provider.

mod args;
mod content;
mod empty_files;
mod estimate;
mod read;
mod shared;
mod tool_call;
mod transcript;
mod value;
mod write;

pub use args::Args;
pub use content::{Content, Media, MediaSource, Part};
pub use estimate::estimate_text;
pub use read::{ContentJson, MessageJson};
pub use shared::SharedMessage;
pub use tool_call::{MAX_CALLS, ToolCall};
pub use transcript::{split_chars, transcript};
pub use value::Value;
pub use write::Form;

use crate::scope::Scopes;

#[derive(Debug, Clone, PartialEq)]
pub struct Message {
    pub role: Role,
    pub scopes: Scopes,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Role {
    System(Content),
    User(Content),
    Assistant(Assistant),
    Tool(ToolResult),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Assistant {
    pub text: String,
    pub reasoning: String,
    pub calls: Vec<ToolCall>,
    pub native: Option<Box<Native>>,
}

/// What a provider needs echoed, such as signatures.
#[derive(Debug, Clone, PartialEq)]
pub struct Native {
    /// A protocol at an origin, or an adapter's id. Nobody else gets `data`.
    pub issuer: String,
    /// JSON, in a form that only the issuer's protocol knows.
    pub data: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ToolResult {
    pub call_id: String,
    pub content: Content,
    pub is_error: bool,
}

impl Message {
    pub fn user(text: String) -> Self {
        Self { role: Role::User(Content::Text(text)), scopes: Scopes::default() }
    }

    pub fn assistant(&self) -> Option<&Assistant> {
        match &self.role {
            Role::Assistant(assistant) => Some(assistant),
            _ => None,
        }
    }

    pub fn result(&self) -> Option<&ToolResult> {
        match &self.role {
            Role::Tool(result) => Some(result),
            _ => None,
        }
    }

    pub fn calls(&self) -> &[ToolCall] {
        self.assistant().map_or(&[], |assistant| &assistant.calls)
    }
}

impl Assistant {
    /// The native data if `issuer` made it, or else text that parses to nothing.
    pub fn native_for(&self, issuer: &str) -> &str {
        self.native.as_ref().filter(|native| native.issuer == issuer).map_or("", |native| &native.data)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FinishReason {
    Stop,
    ToolCalls,
    Length,
    Refusal,
    ContentFilter,
    Other,
    /// The provider paused a long turn, and goes on when it gets the reply back. Callers see `other`.
    Unfinished,
}

impl FinishReason {
    pub fn name(self) -> &'static str {
        match self {
            Self::Stop => "stop",
            Self::ToolCalls => "tool_calls",
            Self::Length => "length",
            Self::Refusal => "refusal",
            Self::ContentFilter => "content_filter",
            Self::Other | Self::Unfinished => "other",
        }
    }

    pub fn is_refusal(self) -> bool {
        matches!(self, Self::Refusal | Self::ContentFilter)
    }

    pub fn from_name(name: &str) -> Self {
        let known = [Self::Stop, Self::ToolCalls, Self::Length, Self::Refusal, Self::ContentFilter];
        known.into_iter().find(|reason| reason.name() == name).unwrap_or(Self::Other)
    }
}

impl Message {
    pub fn read(field: &crate::field::Field) -> crate::error::Result<Self> {
        field.read().map(|MessageJson(message)| message)
    }

    /// Reads a run's input: a string, parts or messages.
    pub fn read_input(field: &crate::field::Field) -> crate::error::Result<Vec<Self>> {
        use crate::json::Kind;
        let first = field.json.first();
        let is_parts = first.get("type").is_set() && !first.get("role").is_set();
        match field.json.kind() {
            Kind::Array if !is_parts => field.list(Self::read),
            Kind::Array | Kind::String => Self::read_user(field).map(|message| vec![message]),
            _ => Err(field.expected("a string, an array of parts or an array of messages")),
        }
    }

    pub fn read_user(content: &crate::field::Field) -> crate::error::Result<Self> {
        Ok(Self { role: Role::User(content.read::<ContentJson>()?.into()), scopes: Scopes::default() })
    }
}
