//! Where each call of a branch's last reply stands.

use std::rc::Rc;

use super::log::Log;
use super::{Answer, Branch, CallStart, Decision, Entry, EntryKind, Wait};
use crate::json::{NameIndex, fingerprint};
use crate::message::{Content, Message, Role, SharedMessage, ToolCall, ToolResult};
use crate::scope::Scopes;

const NOT_RUN: &str = "This call was not run.";
const OUTCOME_UNKNOWN: &str =
    "This call was interrupted, and its outcome is unknown: it may or may not have taken effect.";

/// A call of the last reply that has no result yet.
#[derive(Clone)]
pub struct OpenCall {
    pub call: ToolCall,
    pub state: CallState,
    /// The labels of the reply that made the call, and of its tool.
    pub scopes: Scopes,
    /// Those of the reply alone, and so of all that the arguments were made from.
    pub args_scopes: Scopes,
}

#[derive(Clone)]
pub enum CallState {
    /// It has not been looked at yet.
    Queued,
    Pending(Rc<Wait>),
    Decided(Rc<Wait>, Rc<Decision>),
    Started(Rc<CallStart>),
}

impl Branch {
    /// In call order.
    pub fn open_calls(&self) -> Vec<OpenCall> {
        let (reply, info) = match self.last_non_result().map(|entry| &entry.kind) {
            Some(EntryKind::Message(reply, info)) if !reply.calls().is_empty() => (reply, info),
            _ => return Vec::new(),
        };
        let mut open = Vec::new();
        for (index, (call, state)) in reply.calls().iter().zip(self.states(reply.calls())).enumerate() {
            let Some(state) = state else { continue };
            let mut scopes = reply.scopes.clone();
            if let Some(of_tool) = info.as_ref().and_then(|info| info.call_scopes.get(index)) {
                scopes.add(of_tool);
            }
            open.push(OpenCall { call: call.clone(), state, scopes, args_scopes: reply.scopes.clone() });
        }
        open
    }

    /// The call with this id in the last reply, if only results have followed that reply.
    pub(super) fn find_call(&self, call_id: &str) -> Option<&ToolCall> {
        self.last_non_result()?.message()?.calls().iter().find(|call| call.id == call_id)
    }

    /// Cheap enough to ask for each result of a step, as `open_calls` is not.
    pub(super) fn is_open(&self, call_id: &str, log: &Log) -> bool {
        let is_answer = |entry: &Rc<Entry>| entry.is_result() && entry.kind.call_id() == Some(call_id);
        // Only where some branch of the tree has a result for the call is there any need to look for ours.
        let is_answered = log.has_mark(result_mark(call_id)) && self.since_last_non_result().any(is_answer);
        !is_answered && self.find_call(call_id).is_some()
    }

    /// What was steered before a pause, and is no message yet.
    pub fn steering(&self) -> Vec<SharedMessage> {
        let mut messages = Vec::new();
        for entry in self.since_last_non_result() {
            if let EntryKind::Steering(message) = &entry.kind {
                messages.insert(0, message.clone());
            }
        }
        messages
    }

    /// The state of each of the last reply's `calls`. `None` for one that has its result.
    fn states(&self, calls: &[ToolCall]) -> Vec<Option<CallState>> {
        let mut states = vec![Some(CallState::Queued); calls.len()];
        let mut indices = NameIndex::default();
        for (index, call) in calls.iter().enumerate() {
            indices.insert(&call.id, index);
        }
        let later: Vec<_> = self.since_last_non_result().collect();
        for entry in later.into_iter().rev() {
            if let Some(state) = entry.kind.call_id().and_then(|id| states.get_mut(indices.get(id)?)) {
                *state = state.take().and_then(|state| state.after(&entry.kind));
            }
        }
        states
    }

    fn since_last_non_result(&self) -> impl Iterator<Item = &Rc<Entry>> {
        self.entries().take_while(|entry| entry.message().is_none() || entry.is_result())
    }
}

impl CallState {
    /// `kind` concerns this call. `None` if it is the result.
    fn after(self, kind: &EntryKind) -> Option<Self> {
        Some(match (self, kind) {
            (_, EntryKind::CallStart(start)) => Self::Started(start.clone()),
            (_, EntryKind::Wait(wait)) => Self::Pending(wait.clone()),
            (Self::Pending(wait) | Self::Decided(wait, _), EntryKind::Decision(decision)) => {
                Self::Decided(wait, decision.clone())
            }
            (state, EntryKind::Decision(_)) => state,
            _ => return None,
        })
    }
}

impl OpenCall {
    /// The result that is true of the call if it goes no further.
    pub fn closing_text(&self) -> &'static str {
        match &self.state {
            CallState::Started(_) => OUTCOME_UNKNOWN,
            CallState::Decided(_, decision) if matches!(decision.answer, Answer::Result(_)) => {
                OUTCOME_UNKNOWN
            }
            _ => NOT_RUN,
        }
    }

    pub(super) fn closing_result(&self) -> SharedMessage {
        error_result(&self.call, self.closing_text(), &self.scopes)
    }
}

/// Whether it only says that its call went no further, and so holds nothing from a tool.
pub fn is_closing_result(message: &Message) -> bool {
    let content = message.result().filter(|result| result.is_error).map(|result| &result.content);
    matches!(content, Some(Content::Text(text)) if text == NOT_RUN || text == OUTCOME_UNKNOWN)
}

/// What a result says of its call, in a few words.
pub(super) fn fate_of(message: &Message) -> &'static str {
    match message.result().filter(|result| result.is_error).map(|result| &result.content) {
        None => "succeeded",
        Some(Content::Text(text)) if text == NOT_RUN => "not run",
        Some(Content::Text(text)) if text.ends_with("may or may not have taken effect.") => "outcome unknown",
        Some(_) => "failed or denied",
    }
}

/// Stands in for a result that the history lacks.
pub(super) fn unknown_result(call: &ToolCall, scopes: &Scopes) -> SharedMessage {
    error_result(call, OUTCOME_UNKNOWN, scopes)
}

fn error_result(call: &ToolCall, text: &str, scopes: &Scopes) -> SharedMessage {
    let result = ToolResult { call_id: call.id.clone(), content: Content::Text(text.into()), is_error: true };
    SharedMessage::new(Message::labelled(Role::Tool(result), scopes.clone()))
}

pub fn call_mark(id: &str) -> u64 {
    fingerprint(0, id.as_bytes())
}

pub fn result_mark(call_id: &str) -> u64 {
    fingerprint(3, call_id.as_bytes())
}

/// Nine letters or digits: the one form that every provider accepts.
pub fn fresh_call_id(mut seed: u64) -> String {
    let mut id = String::new();
    for _ in 0..9 {
        id.push(char::from(match (seed % 62) as u8 {
            digit @ 0..10 => b'0' + digit,
            upper @ 10..36 => b'A' + upper - 10,
            lower => b'a' + lower - 36,
        }));
        seed /= 62;
    }
    id
}
