//! A reply while it arrives. Nothing of it is in the context until it is whole.

mod calls;
mod findings;
mod growing;
mod think_tags;

use std::mem::take;
use std::rc::Rc;

use super::provider_tool::labels_of_used;
use super::{FittedRequest, ProviderTool};
use crate::error::{Code, Error, Result};
use crate::event::Warning;
use crate::json::Json;
use crate::message::{
    Assistant, FinishReason, Media, Native, ProviderCall, ResponseInfo, Source, read_response_name,
};
use crate::scope::Scopes;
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

    /// A call that the provider runs has begun or has changed.
    fn provider_call(&mut self, _: &ProviderCall) {}

    /// The provider has given the reply this id.
    fn response_id(&mut self, _: &str) {}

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
    pub sources: Vec<Source>,
    pub provider_calls: Vec<ProviderCall>,
    /// The labels of the provider's tools that it used.
    pub scopes: Scopes,
    pub response: ResponseInfo,
    /// What a custom model wants kept in the place of its native data, if the text is replaced.
    pub textless_native: Option<String>,
}

pub struct Draft {
    listener: Box<dyn Listener>,
    text: Growing,
    reasoning: Growing,
    calls: Vec<DraftCall>,
    files: Vec<Media>,
    sources: Vec<Source>,
    provider_calls: Vec<ProviderCall>,
    /// Those that the request offered.
    provider_tools: Vec<Rc<ProviderTool>>,
    /// Whether the provider may have run a tool that `provider_calls` does not show.
    pub has_unknown_tool_use: bool,
    /// Whether it counted tokens for its tools' results.
    pub has_tool_tokens: bool,
    pub response: ResponseInfo,
    /// Whether `text` is the answer yet.
    think_tags: ThinkTags,
    /// Whether two calls with one id may be the same call. The caller's own code is taken at its word.
    pub joins_calls: bool,
    /// Of the deltas, the provider's calls, the sources and the files so far.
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
        let (text, reasoning, calls, files, sources, provider_calls, provider_tools, response) =
            Default::default();
        Self {
            listener,
            text,
            reasoning,
            calls,
            files,
            sources,
            provider_calls,
            provider_tools,
            has_unknown_tool_use: false,
            has_tool_tokens: false,
            response,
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
        self.provider_tools.clone_from(&request.request.provider_tools);
        request.take_warnings().into_iter().for_each(|warning| self.listener.warning(warning));
    }

    /// Call with each payload that may name the reply. The first names count.
    pub fn name_response(&mut self, payload: Json, id_key: &str, model_key: &str) {
        if self.response.id.is_none()
            && let Some(id) = read_response_name(payload.get(id_key))
        {
            self.listener.response_id(&id);
            self.response.id = Some(id);
        }
        if self.response.model.is_none() {
            self.response.model = read_response_name(payload.get(model_key));
        }
    }

    /// For a reply that is picked up again, whose request may have offered more tools than this one.
    pub fn allow_for_tools(&mut self, tools: &[Rc<ProviderTool>]) {
        self.provider_tools.extend_from_slice(tools);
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
        let scopes = self.labels_of_used_tools();
        let (text, reasoning, files) = (self.text.finish(), self.reasoning.finish(), take(&mut self.files));
        Reply {
            message: Assistant { text, reasoning, calls, files, native },
            finish,
            sources: take(&mut self.sources),
            provider_calls: take(&mut self.provider_calls),
            scopes,
            response: take(&mut self.response),
            textless_native: self.textless_native.take(),
        }
    }

    fn labels_of_used_tools(&self) -> Scopes {
        let has_findings = self.has_tool_tokens || !self.sources.is_empty() || !self.files.is_empty();
        let has_unknown_use = self.has_unknown_tool_use || (has_findings && self.provider_calls.is_empty());
        let mut scopes = labels_of_used(&self.provider_tools, &self.provider_calls, has_unknown_use);
        // Gemini shows a search of files only if it cites what that found.
        for tool in self.provider_tools.iter().filter(|_| self.has_tool_tokens) {
            if tool.may_make("file_search") || tool.may_make("retrieval") {
                scopes.add(&tool.scopes);
            }
        }
        scopes
    }
}
