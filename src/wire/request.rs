//! One request to a model, before it has a protocol.

use std::rc::Rc;

use super::ToolDescription;
use crate::message::{Role, SharedMessage};
use crate::scope::Scopes;

/// What a [`ChatModel`](crate::ChatModel) is asked.
#[derive(Clone, Default)]
pub struct ChatRequest {
    /// The conversation. The agent's system prompt, if it has one, is the first message.
    pub messages: Vec<SharedMessage>,
    /// The tools that the model may call.
    pub tools: Vec<Rc<ToolDescription>>,
    /// Whether it must call one.
    pub tool_choice: Option<ToolChoice>,
    /// The JSON Schema of the answer, if the agent has an output schema.
    pub output_schema: Option<Rc<str>>,
    pub(crate) generation: Generation,
    /// Labels on the run itself, beside those on the messages.
    pub(crate) run_scopes: Scopes,
}

impl ChatRequest {
    /// The most tokens that the reply may have, if the agent sets that.
    pub fn max_tokens(&self) -> Option<u64> {
        self.generation.max_tokens
    }

    /// The agent's temperature, if it sets one.
    pub fn temperature(&self) -> Option<f64> {
        self.generation.temperature.as_ref()?.parse().ok()
    }

    /// Every label in the request.
    pub(crate) fn scopes(&self) -> Scopes {
        let mut scopes = self.run_scopes.clone();
        self.messages.iter().for_each(|message| scopes.add(&message.scopes));
        scopes
    }

    /// The system messages among the first `count`, for protocols that take them apart from the others.
    pub(crate) fn system_text(&self, count: usize) -> Option<String> {
        let mut text = String::new();
        for message in self.messages.iter().take(count) {
            if let Role::System(content) = &message.role {
                text.push_str(if text.is_empty() { "" } else { "\n\n" });
                text.push_str(&content.text());
            }
        }
        Some(text).filter(|text| !text.trim_ascii().is_empty())
    }

    pub(crate) fn estimate_tokens(&self) -> u64 {
        let tools = self.tools.iter().map(|tool| tool.estimate_tokens());
        self.messages.iter().map(SharedMessage::estimate_tokens).chain(tools).sum()
    }
}

/// Each is sent only if the caller set it, and not to a model that is known to refuse it.
#[derive(Clone, Default)]
pub struct Generation {
    /// A JSON number.
    pub temperature: Option<String>,
    pub max_tokens: Option<u64>,
    pub reasoning: Option<Effort>,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    None,
    Low,
    Medium,
    High,
}

impl Effort {
    /// In tokens, for the models that take no level.
    pub fn budget(self) -> u64 {
        match self {
            Self::None => 0,
            Self::Low => 2048,
            Self::Medium => 8192,
            Self::High => 16384,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

/// Whether a model may, must or must not call a tool.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToolChoice {
    /// The model decides.
    Auto,
    /// It must answer in words.
    None,
    /// It must call some tool.
    Required,
    /// It must call the tool with this name.
    Named(String),
}

impl ToolChoice {
    pub(crate) fn is_forced(&self) -> bool {
        matches!(self, Self::Required | Self::Named(_))
    }

    /// The option's word for it. A named tool is one that is required.
    pub(crate) fn mode(&self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::None => "none",
            Self::Required | Self::Named(_) => "required",
        }
    }
}
