//! One request to a model, before it has a protocol.

use std::rc::Rc;

use crate::error::Result;
use crate::field::Field;
use crate::json::Kind;
use crate::message::{Role, SharedMessage, estimate_text};
use crate::scope::Scopes;
use crate::tool::Tool;

#[derive(Clone, Default)]
pub struct ChatRequest {
    /// The agent's system prompt, if it has one, is the first.
    pub messages: Vec<SharedMessage>,
    pub tools: Vec<Rc<Tool>>,
    pub tool_choice: Option<ToolChoice>,
    pub generation: Generation,
    /// The JSON Schema of the answer.
    pub output_schema: Option<String>,
    /// Labels on the run itself, beside those on the messages.
    pub run_scopes: Scopes,
}

impl ChatRequest {
    /// Every label in the request.
    pub fn scopes(&self) -> Scopes {
        let mut scopes = self.run_scopes.clone();
        self.messages.iter().for_each(|message| scopes.add(&message.scopes));
        scopes
    }

    /// The system messages among the first `count`, for protocols that take them apart from the others.
    pub fn system_text(&self, count: usize) -> Option<String> {
        let mut text = String::new();
        for message in self.messages.iter().take(count) {
            if let Role::System(content) = &message.role {
                text.push_str(if text.is_empty() { "" } else { "\n\n" });
                text.push_str(&content.text());
            }
        }
        Some(text).filter(|text| !text.trim_ascii().is_empty())
    }

    pub fn estimate_tokens(&self) -> u64 {
        let tools = self
            .tools
            .iter()
            .map(|tool| estimate_text(&tool.description) + estimate_text(&tool.parameters.json));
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    None,
    Low,
    Medium,
    High,
}

impl Effort {
    const ALL: [Self; 4] = [Self::None, Self::Low, Self::Medium, Self::High];

    pub fn read(field: &Field) -> Result<Option<Self>> {
        if !field.is_set() {
            return Ok(None);
        }
        Ok(Self::ALL.get(field.choice(&Self::ALL.map(Self::name))?).copied())
    }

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

#[derive(Clone, PartialEq, Eq)]
pub enum ToolChoice {
    Auto,
    None,
    Required,
    Named(String),
}

impl ToolChoice {
    pub fn read(field: &Field) -> Result<Option<Self>> {
        Ok(Some(match field.json.kind() {
            Kind::Absent | Kind::Null => return Ok(None),
            Kind::Object => {
                field.object(&["name"])?;
                Self::Named(field.get("name").name()?)
            }
            _ => match field.choice(&["auto", "none", "required"])? {
                0 => Self::Auto,
                1 => Self::None,
                _ => Self::Required,
            },
        }))
    }

    pub fn is_forced(&self) -> bool {
        matches!(self, Self::Required | Self::Named(_))
    }

    /// The option's word for it. A named tool is one that is required.
    pub fn mode(&self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::None => "none",
            Self::Required | Self::Named(_) => "required",
        }
    }
}
