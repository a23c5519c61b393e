//! One lane's entries, from its opening up to some point.

use std::rc::Rc;

use super::{Entry, Lane};
use crate::message::SharedMessage;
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
