//! A reply while it arrives. Nothing of it is in the context until it is whole.

use crate::error::{Code, Error, Result};
use crate::json::{Json, Kind, Partial, Unescaper, Writer};
use crate::message::{Assistant, FinishReason, MAX_CALLS, Native, ToolCall};
use crate::usage::Usage;

/// One event, a reply that is not streamed, or all the deltas of one that is. A buffer that doubles on its
/// way here still fits a Worker's memory.
pub const MAX_RESPONSE: usize = 16 << 20;
/// What a delta counts for beside its text, since each is an event that may wait for the reader.
const DELTA_OVERHEAD: usize = 16;
const USUAL_ID_AND_NAME: usize = 128;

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

    /// The id that a call will have, given the provider's, which may be empty or taken.
    fn call_id(&mut self, given: &str) -> String;
}

pub struct Reply {
    pub message: Assistant,
    pub finish: FinishReason,
}

pub struct Draft {
    listener: Box<dyn Listener>,
    text: Growing,
    reasoning: Growing,
    calls: Vec<DraftCall>,
    /// Of the deltas so far.
    size: usize,
    pub finish: Option<FinishReason>,
    /// A refusal comes in a field of its own, and then ends as any reply does.
    pub refused: bool,
    /// Whether the stream has said that nothing follows.
    pub ended: bool,
    pub usage: Option<Usage>,
}

#[derive(Default)]
pub struct DraftCall {
    pub given_id: String,
    pub name: String,
    /// Chosen when first shown, since the provider's may come late.
    id: Option<String>,
    args: Growing,
    /// Follows the arguments only when asked about them, and has read this many bytes.
    followed: (Partial, usize),
}

#[derive(Default)]
struct Growing {
    text: String,
    unescaper: Unescaper,
}

impl Growing {
    /// Appends a JSON string, and gives what was added, if anything.
    fn push(&mut self, piece: Json) -> Option<&str> {
        let start = self.text.len();
        match piece.kind() {
            Kind::Absent | Kind::Null => {}
            Kind::String => self.unescaper.push(piece.escaped(), &mut self.text),
            // Some servers give arguments as the value itself.
            _ => self.text.push_str(&piece.to_json()),
        }
        self.text.get(start..).filter(|added| !added.is_empty())
    }

    fn finish(&mut self) -> String {
        self.unescaper.finish(&mut self.text);
        let mut text = std::mem::take(&mut self.text);
        text.shrink_to_fit();
        text
    }
}

impl Draft {
    pub fn new(listener: Box<dyn Listener>) -> Self {
        let (text, reasoning, calls) = Default::default();
        Self {
            listener,
            text,
            reasoning,
            calls,
            size: 0,
            finish: None,
            refused: false,
            ended: false,
            usage: None,
        }
    }

    pub fn push_text(&mut self, piece: Json) {
        if let Some(added) = self.text.push(piece) {
            self.size = self.size.saturating_add(DELTA_OVERHEAD + added.len());
            self.listener.delta(DraftDelta::Text(added));
        }
    }

    pub fn push_reasoning(&mut self, piece: Json) {
        if let Some(added) = self.reasoning.push(piece) {
            self.size = self.size.saturating_add(DELTA_OVERHEAD + added.len());
            self.listener.delta(DraftDelta::Reasoning(added));
        }
    }

    pub fn calls(&self) -> &[DraftCall] {
        &self.calls
    }

    /// Gives the new call's index.
    pub fn start_call(&mut self) -> Result<usize> {
        if self.calls.len() == MAX_CALLS {
            return Err(Error::new(
                Code::LimitExceeded,
                format!("the reply has over {MAX_CALLS} tool calls"),
            ));
        }
        self.calls.push(DraftCall::default());
        Ok(self.calls.len() - 1)
    }

    /// Adds a fragment to a call. Of ids and of names, the first that is not empty counts.
    pub fn push_call(&mut self, index: usize, id: Json, name: Json, args: Json) {
        let Some(call) = self.calls.get_mut(index) else { return };
        for (known, given) in [(&mut call.given_id, id), (&mut call.name, name)] {
            if known.is_empty() {
                known.push_str(&given.text());
            }
        }
        self.push_args(index, args);
    }

    pub fn push_args(&mut self, index: usize, args: Json) {
        let Some(call) = self.calls.get_mut(index) else { return };
        if let Some(text) = call.args.push(args) {
            let id = call.id.get_or_insert_with(|| self.listener.call_id(&call.given_id));
            // Each delta repeats the id and the name, which counts if they are unusually long.
            let repeated = (id.len() + call.name.len()).saturating_sub(USUAL_ID_AND_NAME);
            self.size = self.size.saturating_add(DELTA_OVERHEAD + repeated + text.len());
            if self.size <= MAX_RESPONSE {
                self.listener.delta(DraftDelta::Args { id, name: &call.name, text });
            }
        }
    }

    /// Sets the arguments that a finished call is said to have, whether or not they were streamed.
    pub fn settle_args(&mut self, index: usize, args: Json) {
        match self.calls.get_mut(index) {
            Some(call) if !call.args.text.is_empty() && !args.escaped().is_empty() => {
                call.args = Growing { text: args.text().into_owned(), ..Growing::default() };
            }
            Some(call) if call.args.text.is_empty() => self.push_args(index, args),
            _ => {}
        }
    }

    pub fn text_length(&self) -> usize {
        self.text.text.len()
    }

    /// Adds a call that came in one piece.
    pub fn add_call(&mut self, id: Json, name: Json, args: Json) -> Result<usize> {
        let index = self.start_call()?;
        self.push_call(index, id, name, args);
        Ok(index)
    }

    /// Whether the call's arguments are a whole value by now.
    pub fn has_whole_args(&mut self, index: usize) -> bool {
        let Some(DraftCall { args, followed: (partial, read), .. }) = self.calls.get_mut(index) else {
            return false;
        };
        let new = args.text.get(std::mem::replace(read, args.text.len())..).unwrap_or_default();
        partial.push(new, &mut Writer::default());
        partial.is_whole()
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
        let was_cut = !matches!(finish, FinishReason::Stop | FinishReason::ToolCalls);
        let count = self.calls.len();
        let mut calls = Vec::with_capacity(count);
        for mut call in std::mem::take(&mut self.calls) {
            let mut args = call.args.finish();
            // No text means no arguments, unless the reply was cut before they began.
            if args.trim_ascii().is_empty() && !(was_cut && calls.len() + 1 == count) {
                args = "{}".to_owned();
            }
            let id = call.id.unwrap_or_else(|| self.listener.call_id(&call.given_id));
            calls.push(ToolCall { id, name: call.name, args: args.into(), given_id: None });
        }
        let native = native.map(|data| Box::new(Native { issuer: issuer.to_owned(), data }));
        let message =
            Assistant { text: self.text.finish(), reasoning: self.reasoning.finish(), calls, native };
        Reply { message, finish }
    }
}
