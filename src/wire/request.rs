//! One request to a model, before it has a protocol.

use std::rc::Rc;

use super::{ProviderTool, ToolDescription};
use crate::json::{Encode, Raw, Writer};
use crate::message::{Form, Message, Role, SharedMessage};
use crate::scope::Scopes;

/// The request that a [`ChatModel`](crate::ChatModel) receives.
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
    /// Whether it asks for a step's reply. A request for a summary offers none of the provider's tools.
    pub(crate) is_step: bool,
    /// Those of its model's that may receive it. Empty until it is fitted to a model.
    pub(crate) provider_tools: Vec<Rc<ProviderTool>>,
    /// Labels on the run itself, beside those on the messages.
    pub(crate) run_scopes: Scopes,
    /// Whether the provider paused the last message, and goes on when it gets that back.
    pub(crate) continues_reply: bool,
    /// How many messages at the end follow the history, and so will not be in the next step's request.
    pub(crate) transient_count: usize,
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

    /// The agent's `top_p`, if it sets one.
    pub fn top_p(&self) -> Option<f64> {
        self.generation.top_p.as_ref()?.parse().ok()
    }

    /// The texts at which the reply is to end.
    pub fn stop_sequences(&self) -> &[String] {
        &self.generation.stop_sequences
    }

    /// The agent's seed, if it sets one.
    pub fn seed(&self) -> Option<u64> {
        self.generation.seed
    }

    /// Writes its members as the adapter with this `issuer` gets them.
    pub(crate) fn write(&self, issuer: &Rc<str>, out: &mut Writer) {
        let encode = |message: &Message, out: &mut Writer| message.write(Form::Adapter(issuer), out);
        // A text that grows by doubling would take three times the memory of its photos.
        let length: usize = self.messages.iter().map(|message| message.encoded(issuer, &encode).len()).sum();
        out.reserve(length + length / 16);
        out.key("messages").array(|out| {
            for message in &self.messages {
                out.raw(&message.encoded(issuer, &encode));
            }
        });
        out.key("tools").array(|out| {
            self.tools.iter().for_each(|tool| out.object(|out| tool.write_fields("parameters", out)));
        });
        if !self.provider_tools.is_empty() {
            out.key("providerTools")
                .array(|out| self.provider_tools.iter().for_each(|it| out.raw(&it.definition)));
        }
        out.field("toolChoice", &self.tool_choice);
        self.generation.write_sampling(["temperature", "topP", "stopSequences", "seed"], out);
        out.field("maxTokens", self.generation.max_tokens)
            .field("outputSchema", self.output_schema.as_deref().map(Raw))
            .field("reasoning", self.generation.reasoning.map(Effort::name));
    }

    /// Whether it offers any tool, be it the agent's or the provider's.
    pub(crate) fn has_tools(&self) -> bool {
        !(self.tools.is_empty() && self.provider_tools.is_empty())
    }

    /// Not inlined, since a loop over a long history would have the JIT compiler optimise all of its caller.
    #[inline(never)]
    pub(crate) fn has_files(&self) -> bool {
        self.messages.iter().any(|message| message.has_files())
    }

    /// Every label in the request.
    pub(crate) fn scopes(&self) -> Scopes {
        let mut scopes = self.run_scopes.clone();
        self.messages.iter().for_each(|message| scopes.add(&message.scopes));
        scopes
    }

    /// How many messages the next step's request will start with too. A prompt cache should end there.
    pub(crate) fn lasting_count(&self) -> usize {
        self.messages.len().saturating_sub(self.transient_count)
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
    /// These two are JSON numbers.
    pub temperature: Option<String>,
    pub top_p: Option<String>,
    pub stop_sequences: Vec<String>,
    pub seed: Option<u64>,
    pub max_tokens: Option<u64>,
    pub reasoning: Option<Effort>,
}

impl Generation {
    /// Writes those of the four that are set, under a protocol's names for them.
    pub fn write_sampling(&self, [temperature, top_p, stop_sequences, seed]: [&str; 4], out: &mut Writer) {
        out.field(temperature, self.temperature.as_deref().map(Raw))
            .field(top_p, self.top_p.as_deref().map(Raw))
            .field(stop_sequences, Some(self.stop_sequences.as_slice()).filter(|it| !it.is_empty()))
            .field(seed, self.seed);
    }
}

/// From the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    None,
    Minimal,
    Low,
    Medium,
    High,
    XHigh,
    Max,
}

impl Effort {
    /// In tokens, for the models that take no level.
    pub fn budget(self) -> u64 {
        match self {
            Self::None => 0,
            Self::Minimal => 128,
            Self::Low => 2048,
            Self::Medium => 8192,
            Self::High => 16384,
            Self::XHigh => 24576,
            Self::Max => 49152,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Minimal => "minimal",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::XHigh => "xhigh",
            Self::Max => "max",
        }
    }

    /// Of two that are as near, the higher. Some reasoning is never turned into none.
    pub fn nearest(self, levels: &[Self]) -> Option<Self> {
        let levels = levels.iter().copied().filter(|&level| level != Self::None || level == self);
        levels.min_by_key(|&level| ((level as u8).abs_diff(self as u8), (level as u8) < self as u8))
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

/// As JavaScript has it.
impl Encode for ToolChoice {
    fn encode(&self, out: &mut Writer) {
        match self {
            Self::Named(name) => out.object(|out| out.key("name").value(name)),
            choice => out.value(choice.mode()),
        }
    }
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
