//! A reply while it arrives. Nothing of it is in the context until it is whole.

mod calls;
mod growing;
mod think_tags;

use super::FittedRequest;
use crate::error::{Code, Error, Result};
use crate::event::Warning;
use crate::json::Json;
use crate::message::{Assistant, FinishReason, Native};
use crate::usage::Usage;
use calls::DraftCall;
use growing::Growing;
use think_tags::ThinkTags;

/// One event, a reply that is not streamed, or all the deltas of one that is. A buffer that doubles on its
/// way here still fits a Worker's memory.
pub const MAX_RESPONSE: usize = 16 << 20;
/// What a delta counts for beside its text, since each is an event that may wait for the reader.
const DELTA_OVERHEAD: usize = 16;

pub fn too_large() -> Error {
    Error::new(Code::LimitExceeded, format!("the reply is over {} MB", MAX_RESPONSE >> 20))
}

/// What a draft has just gained.
#[derive(Clone, Copy)]
pub enum DraftDelta<'a> {
    Text(&'a str),
    Reasoning(&'a str),
    Args { id: &'a str, name: &'a str, text: &'a str },
}

pub trait Listener {
    fn delta(&mut self, delta: DraftDelta);

    /// The request was changed so that the model would take it.
    fn warning(&mut self, _: Warning) {}

    /// Whether a hook passes over the answer before anyone sees it.
    fn transforms_text(&self) -> bool {
        false
    }

    /// The id that a call will have, given the provider's, which may be empty or taken.
    fn call_id(&mut self, given: &str) -> String;
}

pub struct Reply {
    pub message: Assistant,
    pub finish: FinishReason,
    /// What a custom model wants kept in the place of its native data, if the text is replaced.
    pub textless_native: Option<String>,
}

pub struct Draft {
    listener: Box<dyn Listener>,
    text: Growing,
    reasoning: Growing,
    calls: Vec<DraftCall>,
    /// Whether `text` is the answer yet.
    think_tags: ThinkTags,
    /// Whether two calls with one id may be the same call. The caller's own code is taken at its word.
    pub joins_calls: bool,
    /// Of the deltas so far.
    size: usize,
    pub finish: Option<FinishReason>,
    /// A refusal comes in a field of its own, and then ends as any reply does.
    pub refused: bool,
    /// Whether the stream has said that nothing follows.
    pub ended: bool,
    pub usage: Option<Usage>,
    /// See [`Reply::textless_native`].
    pub textless_native: Option<String>,
}

impl Draft {
    pub fn new(listener: Box<dyn Listener>) -> Self {
        let (text, reasoning, calls) = Default::default();
        Self {
            listener,
            text,
            reasoning,
            calls,
            think_tags: ThinkTags::InAnswer,
            joins_calls: false,
            size: 0,
            finish: None,
            refused: false,
            ended: false,
            usage: None,
            textless_native: None,
        }
    }

    /// Call when `request` is about to be sent.
    pub fn begin(&mut self, request: &FittedRequest) {
        if request.has_think_tags {
            self.think_tags = ThinkTags::Before;
        }
        request.take_warnings().into_iter().for_each(|warning| self.listener.warning(warning));
    }

    pub fn push_text(&mut self, piece: Json) {
        let Some(added) = self.text.push(piece) else { return };
        self.size = self.size.saturating_add(DELTA_OVERHEAD + added.len());
        if self.think_tags == ThinkTags::InAnswer {
            return self.listener.delta(DraftDelta::Text(added));
        }
        let reasoning = self.think_tags.take_reasoning(&mut self.text.text);
        self.show_sorted(&reasoning);
    }

    /// Shows what has just been found to be reasoning, and the text if that has been found to be the answer.
    fn show_sorted(&mut self, reasoning: &str) {
        if !reasoning.is_empty() {
            self.reasoning.text.push_str(reasoning);
            self.listener.delta(DraftDelta::Reasoning(reasoning));
        }
        if self.text_length() > 0 {
            self.listener.delta(DraftDelta::Text(&self.text.text));
        }
    }

    pub fn push_reasoning(&mut self, piece: Json) {
        if let Some(added) = self.reasoning.push(piece) {
            self.size = self.size.saturating_add(DELTA_OVERHEAD + added.len());
            self.listener.delta(DraftDelta::Reasoning(added));
        }
    }

    /// Of the answer so far, in bytes.
    pub fn text_length(&self) -> usize {
        if self.think_tags == ThinkTags::InAnswer { self.text.text.len() } else { 0 }
    }

    pub fn is_text_transformed(&self) -> bool {
        self.listener.transforms_text()
    }

    pub fn is_empty(&self) -> bool {
        self.size == 0
    }

    pub fn check_size(&self) -> Result<()> {
        if self.size > MAX_RESPONSE { Err(too_large()) } else { Ok(()) }
    }

    pub fn finish(&mut self, issuer: &str, native: Option<String>) -> Reply {
        let finish = match self.finish.unwrap_or(FinishReason::Stop) {
            _ if self.refused => FinishReason::Refusal,
            // Servers disagree on the reason for a reply with calls, so the calls decide.
            FinishReason::Stop | FinishReason::ToolCalls if self.calls.is_empty() => FinishReason::Stop,
            FinishReason::Stop => FinishReason::ToolCalls,
            other => other,
        };
        match std::mem::replace(&mut self.think_tags, ThinkTags::InAnswer) {
            ThinkTags::InAnswer => {}
            ThinkTags::Before => self.show_sorted(""),
            ThinkTags::Inside | ThinkTags::After => {
                let rest = self.text.finish();
                self.show_sorted(&rest);
            }
        }
        let calls = self.finish_calls(!matches!(finish, FinishReason::Stop | FinishReason::ToolCalls));
        let native = native.map(|data| Box::new(Native { issuer: issuer.to_owned(), data }));
        let message =
            Assistant { text: self.text.finish(), reasoning: self.reasoning.finish(), calls, native };
        Reply { message, finish, textless_native: self.textless_native.take() }
    }
}
