//! One thing that happened. Entries never change, and each points to the one before it on its branch.

use std::fmt;
use std::rc::Rc;

use crate::host::Millis;
use crate::message::{FinishReason, SharedMessage};
use crate::scope::Scopes;
use crate::usage::{Budget, Spend};

pub struct Entry {
    pub id: EntryId,
    pub parent: Option<Rc<Entry>>,
    pub date: Millis,
    pub body: Body,
}

#[derive(Clone)]
pub enum Body {
    /// With a turn, if a model wrote it in a run.
    Message(SharedMessage, Option<Rc<Turn>>),
    /// A request that left no reply in the history, but was paid for.
    Spend(Spend),
    /// A run began, and its input is just before this.
    RunStart(Rc<Terms>),
    /// The call is about to run. From here until its result, its outcome is unknown.
    CallStart { call_id: String },
    /// The run ended, in whichever way.
    RunEnd,
}

/// How a model's reply came about.
pub struct Turn {
    pub model: String,
    pub spend: Spend,
    pub finish: FinishReason,
    pub started: Millis,
}

/// What binds a run from its start to its end.
#[derive(Clone, Default)]
pub struct Terms {
    pub scopes: Scopes,
    pub max_steps: u64,
    pub budget: Budget,
}

impl Entry {
    /// This entry and its ancestors, newest first.
    pub fn lineage(entry: Option<&Self>) -> impl Iterator<Item = &Self> {
        std::iter::successors(entry, |entry| entry.parent.as_deref())
    }

    pub fn message(&self) -> Option<&SharedMessage> {
        match &self.body {
            Body::Message(message, _) => Some(message),
            _ => None,
        }
    }

    pub fn spend(&self) -> Option<&Spend> {
        match &self.body {
            Body::Message(_, Some(turn)) => Some(&turn.spend),
            Body::Spend(spend) => Some(spend),
            _ => None,
        }
    }
}

impl Drop for Entry {
    /// Frees the ancestors in a loop, since recursion would overflow the stack on a long history.
    fn drop(&mut self) {
        let mut next = self.parent.take();
        while let Some(mut parent) = next.and_then(Rc::into_inner) {
            next = parent.parent.take();
        }
    }
}

/// The position finds an entry at once. The tag tells it from what a fork has at that position.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct EntryId {
    pub position: usize,
    pub tag: u64,
}

impl EntryId {
    pub fn parse(text: &str) -> Option<Self> {
        let (position, tag) = text.split_once('-')?;
        Some(Self { position: position.parse().ok()?, tag: u64::from_str_radix(tag, 16).ok()? })
    }
}

impl fmt::Display for EntryId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}-{:x}", self.position, self.tag)
    }
}
