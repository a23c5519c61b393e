//! The entries from the root to a tip, as one lane sees them.

use std::rc::Rc;

use super::{Body, Entry, Lane};
use crate::message::SharedMessage;
use crate::scope::Scopes;
use crate::usage::Usage;

#[derive(Clone)]
pub struct Branch {
    tip: Option<Rc<Entry>>,
    lane: Lane,
}

impl Branch {
    pub(super) fn new(tip: Option<Rc<Entry>>) -> Self {
        Self { tip, lane: Lane::default() }
    }

    pub fn in_lane(&self, lane: Lane) -> Self {
        Self { tip: self.tip.clone(), lane }
    }

    pub fn lane(&self) -> &Lane {
        &self.lane
    }

    /// The entries of every lane, newest first.
    pub(super) fn lineage(&self) -> impl Iterator<Item = &Entry> {
        Entry::lineage(self.tip.as_deref())
    }

    /// The lane's entries with its children's, newest first.
    pub fn all_entries(&self) -> impl Iterator<Item = &Entry> {
        let since_opening = self.lineage().take_while(|entry| !entry.opens(&self.lane));
        since_opening.filter(|entry| self.lane.is_main() || entry.lane.is_within(&self.lane))
    }

    /// The lane's own entries, newest first.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.all_entries().filter(|entry| entry.lane == self.lane)
    }

    pub fn last_message(&self) -> Option<&SharedMessage> {
        self.entries().find_map(Entry::message)
    }

    pub fn scopes(&self) -> Scopes {
        let mut scopes = Scopes::default();
        self.messages().iter().for_each(|message| scopes.add(&message.scopes));
        scopes
    }

    /// The labels on all that was written here, by children too.
    pub fn all_scopes(&self) -> Scopes {
        let mut scopes = Scopes::default();
        for entry in self.all_entries() {
            match &entry.body {
                Body::RunStart(terms) => scopes.add(&terms.scopes),
                _ => entry.shown().into_iter().for_each(|message| scopes.add(&message.scopes)),
            }
        }
        scopes
    }

    pub fn usage(&self) -> Usage {
        let mut total = Usage::default();
        self.all_entries().filter_map(Entry::spend).for_each(|spend| total.add(&spend.reported()));
        total
    }
}
