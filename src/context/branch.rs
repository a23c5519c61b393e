//! Reads the entries from the root to a tip: what the model sees, and how far a run has come.

use std::rc::Rc;

use super::entry::{Body, Entry, Terms, Turn};
use crate::message::{SharedMessage, ToolCall};
use crate::scope::Scopes;
use crate::usage::Usage;

#[derive(Clone)]
pub struct Branch {
    tip: Option<Rc<Entry>>,
}

/// A call of the last reply that has no result yet.
pub struct OpenCall {
    pub call: ToolCall,
    pub state: CallState,
    /// The labels of the reply that made the call.
    pub scopes: Scopes,
}

#[derive(Clone, PartialEq)]
pub enum CallState {
    Waiting,
    Started,
}

/// The latest run on a branch.
#[derive(Default)]
pub struct Progress {
    pub terms: Terms,
    pub steps: u64,
    pub usage: Usage,
    /// What counts against the budget, estimates included.
    pub spent: Usage,
    /// Of the last reply, and of the tries that came before it.
    pub last_step_usage: Usage,
    pub last_reply: Option<(SharedMessage, Rc<Turn>)>,
}

impl Branch {
    pub(super) fn new(tip: Option<Rc<Entry>>) -> Self {
        Self { tip }
    }

    /// Newest first.
    fn entries(&self) -> impl Iterator<Item = &Entry> {
        Entry::lineage(self.tip.as_deref())
    }

    /// What the model sees.
    pub fn messages(&self) -> Vec<SharedMessage> {
        let mut messages = Vec::new();
        // Results are recorded as they end, and shown in the order of their calls.
        let mut results: Vec<&SharedMessage> = Vec::new();
        for message in self.entries().filter_map(Entry::message) {
            if message.result().is_some() {
                results.push(message);
                continue;
            }
            for call in message.calls().iter().rev() {
                let answers =
                    |result: &&&SharedMessage| result.result().is_some_and(|it| it.call_id == call.id);
                messages.extend(results.iter().find(answers).copied().cloned());
            }
            results.clear();
            messages.push(message.clone());
        }
        messages.reverse();
        messages
    }

    pub fn last_message(&self) -> Option<&SharedMessage> {
        self.entries().find_map(Entry::message)
    }

    pub fn scopes(&self) -> Scopes {
        let mut scopes = Scopes::default();
        self.messages().iter().for_each(|message| scopes.add(&message.scopes));
        scopes
    }

    pub fn usage(&self) -> Usage {
        let mut total = Usage::default();
        self.entries().filter_map(Entry::spend).for_each(|spend| total.add(&spend.reported()));
        total
    }

    /// In call order.
    pub fn open_calls(&self) -> Vec<OpenCall> {
        let is_after_reply =
            |entry: &&Entry| entry.message().is_none_or(|message| message.result().is_some());
        let later: Vec<_> = self.entries().take_while(is_after_reply).collect();
        let Some(reply) = self.entries().nth(later.len()).and_then(Entry::message) else { return Vec::new() };
        let open = reply.calls().iter().filter_map(|call| {
            Some(OpenCall {
                state: state_of(call, &later)?,
                call: call.clone(),
                scopes: reply.scopes.clone(),
            })
        });
        open.collect()
    }

    pub fn progress(&self) -> Progress {
        let mut progress = Progress::default();
        for entry in self.entries() {
            match &entry.body {
                Body::RunStart(terms) => return Progress { terms: Terms::clone(terms), ..progress },
                Body::Message(message, Some(turn)) => {
                    progress.steps += 1;
                    progress.last_reply.get_or_insert_with(|| (message.clone(), turn.clone()));
                }
                _ => {}
            }
            if let Some(spend) = entry.spend() {
                progress.usage.add(&spend.reported());
                progress.spent.add(&spend.usage);
                if progress.steps == 1 {
                    progress.last_step_usage.add(&spend.reported());
                }
            }
        }
        progress
    }
}

/// `None` once the call has a result. `later` holds what followed the call, newest first.
fn state_of(call: &ToolCall, later: &[&Entry]) -> Option<CallState> {
    for entry in later {
        match &entry.body {
            Body::Message(message, _) if message.result()?.call_id == call.id => return None,
            Body::CallStart { call_id } if *call_id == call.id => return Some(CallState::Started),
            _ => {}
        }
    }
    Some(CallState::Waiting)
}
