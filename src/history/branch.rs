//! One lane's entries, from its opening up to some point.

use std::rc::Rc;

use super::{BackgroundReply, Entry, EntryKind, Lane};
use crate::message::{FinishReason, SharedMessage};
use crate::scope::Scopes;

#[derive(Clone)]
pub struct Branch {
    /// The lane's last entry. While it has none, the entry that opened it.
    pub(super) last: Option<Rc<Entry>>,
    lane: Lane,
}

impl Branch {
    pub(super) fn new(last: Option<Rc<Entry>>, lane: Lane) -> Self {
        Self { last, lane }
    }

    pub fn lane(&self) -> &Lane {
        &self.lane
    }

    /// Newest first.
    pub fn entries(&self) -> impl Iterator<Item = &Rc<Entry>> {
        let earlier = std::iter::successors(self.last.as_ref(), |entry| entry.links.previous.as_ref());
        earlier.take_while(|entry| entry.lane == self.lane)
    }

    pub fn last_message(&self) -> Option<&SharedMessage> {
        self.entries().find_map(|entry| entry.message())
    }

    /// Whether the last thing said is a whole reply without calls, or a hook's answer to input that it blocked.
    pub fn ends_in_answer(&self) -> bool {
        let is_answer = |entry: &Rc<Entry>| match &entry.kind {
            EntryKind::RunStart(start) if start.block.is_some() => Some(true),
            EntryKind::Message(_, Some(info))
                if info.is_partial || info.finish == FinishReason::Unfinished =>
            {
                Some(false)
            }
            kind => kind.message().map(|message| message.assistant().is_some() && message.calls().is_empty()),
        };
        self.entries().find_map(is_answer).unwrap_or_default()
    }

    /// The reply that the provider had begun, if nothing but a resume has happened since.
    pub fn background_reply(&self) -> Option<Rc<BackgroundReply>> {
        match &self.entries().find(|entry| !matches!(entry.kind, EntryKind::RunResume(_)))?.kind {
            EntryKind::Background(reply) => Some(reply.clone()),
            _ => None,
        }
    }

    /// The last message that is not a tool's result. Only its calls can be open.
    pub(super) fn last_non_result(&self) -> Option<&Rc<Entry>> {
        let last = self.entries().next()?;
        if last.message().is_some() && !last.is_result() {
            Some(last)
        } else {
            last.links.last_non_result.as_ref()
        }
    }

    /// The labels on what the model sees.
    pub fn scopes(&self) -> Scopes {
        let mut scopes = Scopes::default();
        self.messages().iter().for_each(|message| scopes.add(&message.scopes));
        scopes
    }
}
