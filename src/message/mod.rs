//! What is said in a conversation, in a form that belongs to no provider.

mod args;
mod content;
mod estimate;
mod json_text;
mod plain_text;
mod provider_call;
mod read;
mod response_info;
mod shared;
mod sniff;
mod source;
mod stand_in;
mod tool_call;
mod tool_output;
mod write;

pub use args::Args;
pub use content::{Content, Media, MediaSource, Part};
pub use estimate::{estimate_media, estimate_text};
pub use json_text::JsonText;
pub use plain_text::{plain_text, split_chars};
pub use provider_call::{ProviderCall, ProviderCallStatus};
pub use read::{ContentJson, MadeFileJson, MessageJson};
pub use response_info::{LONGEST_RESPONSE_NAME, ResponseInfo, read_response_name};
pub use shared::SharedMessage;
pub use source::{Source, SourceJson};
pub use tool_call::{MAX_CALLS, ToolCall};
pub use tool_output::ToolOutput;
pub use write::Form;

use crate::scope::Scopes;

/// One message of a conversation.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Message {
    /// Who says it, and what they say.
    pub role: Role,
    /// Only models that are cleared for these labels get the message.
    pub scopes: Scopes,
    /// What a reply or a result draws on.
    pub sources: Vec<Source>,
}

/// The contents of a [`Message`], by who says it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Role {
    /// Instructions that are kept in the conversation.
    System(Content),
    /// What the user says.
    User(Content),
    /// A model's reply.
    Assistant(Assistant),
    /// The result of a call.
    Tool(ToolResult),
}

/// A model's reply.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Assistant {
    /// Its answer, which may be empty.
    pub text: String,
    /// What the provider shows of its thinking.
    pub reasoning: String,
    /// The tools that it asks to have run.
    pub calls: Vec<ToolCall>,
    /// The images and files that it made.
    pub files: Vec<Media>,
    pub(crate) native: Option<Box<Native>>,
}

/// What a provider needs echoed, such as signatures.
#[derive(Debug, Clone, PartialEq)]
pub struct Native {
    /// A protocol at an origin, or an adapter's id. Nobody else gets `data`.
    pub issuer: String,
    /// JSON, in a form that only the issuer's protocol knows.
    pub data: String,
}

/// The result of a call, as the model reads it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ToolResult {
    /// The id of the [`ToolCall`] that it answers.
    pub call_id: String,
    /// What the tool returned, or why it failed.
    pub content: Content,
    /// Whether the call failed or was refused.
    pub is_error: bool,
}

impl Message {
    /// A message with no labels.
    pub fn new(role: Role) -> Self {
        Self::labelled(role, Scopes::default())
    }

    pub(crate) fn labelled(role: Role, scopes: Scopes) -> Self {
        Self { role, scopes, sources: Vec::new() }
    }

    /// A user's text.
    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Role::User(Content::Text(text.into())))
    }

    pub(crate) fn system(text: &str) -> Self {
        Self::new(Role::System(Content::Text(text.into())))
    }

    /// The reply, if the message is a model's.
    pub fn assistant(&self) -> Option<&Assistant> {
        match &self.role {
            Role::Assistant(assistant) => Some(assistant),
            _ => None,
        }
    }

    /// The result, if the message is a tool's.
    pub fn result(&self) -> Option<&ToolResult> {
        match &self.role {
            Role::Tool(result) => Some(result),
            _ => None,
        }
    }

    /// The calls that it makes. Only a model's reply has any.
    pub fn calls(&self) -> &[ToolCall] {
        self.assistant().map_or(&[], |assistant| &assistant.calls)
    }
}

impl Assistant {
    pub(crate) fn saying(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    /// Whether it has neither text nor calls.
    pub(crate) fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.text.trim_ascii().is_empty()
    }

    /// The native data if `issuer` made it, or else text that parses to nothing.
    pub(crate) fn native_for(&self, issuer: &str) -> &str {
        self.native.as_ref().filter(|native| native.issuer == issuer).map_or("", |native| &native.data)
    }
}

/// Why a model ended its reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum FinishReason {
    /// It gave its answer.
    Stop,
    /// It waits for the results of its calls.
    ToolCalls,
    /// It reached its limit of tokens.
    Length,
    /// It declined to answer.
    Refusal,
    /// The provider withheld the reply.
    ContentFilter,
    /// The provider gave a reason that has no name here.
    Other,
    /// The provider paused a long reply, and continues when the reply is sent back. JavaScript sees `other`.
    Unfinished,
}

impl FinishReason {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Stop => "stop",
            Self::ToolCalls => "tool_calls",
            Self::Length => "length",
            Self::Refusal => "refusal",
            Self::ContentFilter => "content_filter",
            Self::Other | Self::Unfinished => "other",
        }
    }

    pub(crate) fn is_refusal(self) -> bool {
        matches!(self, Self::Refusal | Self::ContentFilter)
    }

    pub(crate) fn from_name(name: &str) -> Self {
        let known = [Self::Stop, Self::ToolCalls, Self::Length, Self::Refusal, Self::ContentFilter];
        known.into_iter().find(|reason| reason.name() == name).unwrap_or(Self::Other)
    }
}
