//! Every entry of a tree, in the order written. A fork shares what came before it, and copies nothing.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::entry::Entry;
use crate::json::fingerprint;

#[derive(Default)]
pub struct Log(Rc<Segment>);

/// What one log appended. Of its base it sees only the positions before `start`.
#[derive(Default)]
struct Segment {
    base: Option<Rc<Segment>>,
    start: usize,
    entries: RefCell<Vec<Rc<Entry>>>,
    /// The position of each call, by the hash of its id. A false match only costs a call its given id.
    calls: RefCell<HashMap<u64, usize>>,
}

impl Log {
    pub fn len(&self) -> usize {
        self.0.start + self.0.entries.borrow().len()
    }

    pub fn push(&mut self, entry: Rc<Entry>) {
        for call in entry.message().map(|message| message.calls()).unwrap_or_default() {
            self.0.calls.borrow_mut().insert(fingerprint(0, call.id.as_bytes()), entry.id.position);
        }
        self.0.entries.borrow_mut().push(entry);
    }

    pub fn fork(&self) -> Self {
        let base = if self.0.start == self.len() { self.0.base.clone() } else { Some(self.0.clone()) };
        let (entries, calls) = Default::default();
        Self(Rc::new(Segment { base, start: self.len(), entries, calls }))
    }

    pub fn get(&self, position: usize) -> Option<Rc<Entry>> {
        let (segment, _) = self.segments().find(|(segment, _)| segment.start <= position)?;
        segment.entries.borrow().get(position - segment.start).cloned()
    }

    /// The entries from `position` on, oldest first.
    pub fn since(&self, position: usize) -> Vec<Rc<Entry>> {
        let mut found = Vec::new();
        for (segment, end) in self.segments().take_while(|&(_, end)| end > position) {
            let entries = segment.entries.borrow();
            let wanted = entries.get(position.saturating_sub(segment.start)..end - segment.start);
            found.extend(wanted.unwrap_or_default().iter().rev().cloned());
        }
        found.reverse();
        found
    }

    pub fn has_call(&self, id: &str) -> bool {
        let hash = fingerprint(0, id.as_bytes());
        self.segments().any(|(segment, end)| segment.calls.borrow().get(&hash).is_some_and(|&at| at < end))
    }

    /// Each segment with the position at which this log leaves it, newest first.
    fn segments(&self) -> impl Iterator<Item = (&Segment, usize)> {
        std::iter::successors(Some((&*self.0, self.len())), |(segment, _)| {
            Some((segment.base.as_deref()?, segment.start))
        })
    }
}

impl Drop for Segment {
    /// Frees the bases in a loop, since recursion would overflow the stack on a long line of forks.
    fn drop(&mut self) {
        let mut next = self.base.take();
        while let Some(mut base) = next.and_then(Rc::into_inner) {
            next = base.base.take();
        }
    }
}
