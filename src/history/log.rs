//! Every entry of a tree, in the order written. A fork shares what came before it, and copies nothing.

use std::cell::RefCell;
use std::rc::Rc;

use super::entry::Entry;
use super::pending::marks;
use crate::json::Positions;

#[derive(Default)]
pub struct Log(Rc<Segment>);

/// What one log appended. Of its base it sees only the positions before `start`.
#[derive(Default)]
struct Segment {
    base: Option<Rc<Segment>>,
    start: usize,
    entries: RefCell<Vec<Rc<Entry>>>,
    /// Where each id was first taken, by its hash. A false match only costs a fresh id.
    marks: RefCell<Positions>,
}

impl Log {
    pub fn len(&self) -> usize {
        self.0.start + self.0.entries.borrow().len()
    }

    pub fn push(&mut self, entry: Rc<Entry>) {
        for mark in marks(&entry) {
            self.0.marks.borrow_mut().insert_if_new(mark, entry.id.position);
        }
        self.0.entries.borrow_mut().push(entry);
    }

    pub fn fork(&self) -> Self {
        self.up_to(self.len())
    }

    /// A fork that has only the first `length` entries.
    pub fn up_to(&self, length: usize) -> Self {
        let mut chain = std::iter::successors(Some(&self.0), |segment| segment.base.as_ref());
        let base = chain.find(|segment| segment.start < length).cloned();
        let (entries, marks) = Default::default();
        Self(Rc::new(Segment { base, start: length, entries, marks }))
    }

    /// Leaves the positions before this one empty.
    pub fn skip_to(&mut self, position: usize) {
        if position > self.len() {
            *self = self.up_to(position);
        }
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
            let wanted =
                entries.get(position.saturating_sub(segment.start)..entries.len().min(end - segment.start));
            found.extend(wanted.unwrap_or_default().iter().rev().cloned());
        }
        found.reverse();
        found
    }

    pub fn has_mark(&self, mark: u64) -> bool {
        self.segments().any(|(segment, end)| segment.marks.borrow().get(mark).is_some_and(|at| at < end))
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
