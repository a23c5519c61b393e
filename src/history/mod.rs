//! The history: a tree of entries, with a head.
//!
//! It is the only state that a run has. What to do next is read from the entries above the head, so a
//! snapshot is a pointer, and nothing that an abort drops was needed.

mod append;
mod branch;
mod calls;
mod ending;
mod entry;
mod excerpt;
mod foldable;
mod lane;
mod lane_ends;
mod log;
mod merge;
mod nodes;
mod pending;
mod progress;
mod record_read;
mod record_write;
mod replay;
mod rules;
mod saved;
mod script_log;
mod stored;
mod totals;
mod transcript;
mod unfold;
mod view;

use std::cell::RefCell;
use std::rc::Rc;

pub use branch::Branch;
pub use calls::{CallState, OpenCall, fresh_call_id};
pub use entry::{
    Answer, BackgroundReply, Block, CallStart, Child, Decision, Entry, EntryId, EntryKind, Fold,
    ProviderReport, ReplyInfo, RunStart, StepOutput, View, Wait,
};
pub use excerpt::{ExcerptReader, Extent};
pub use lane::{Lane, MAX_NESTING};
pub use progress::{Phase, Progress, UnfinishedChildren};
pub use script_log::ScriptLog;
pub use stored::Checkpoint;
pub use transcript::{Shown, ShownCall, ShownKind};
pub use unfold::unfold_hint;
pub use view::in_call_order;

use crate::error::{Code, Error, Result};
use crate::event::Outcome;
use crate::host::Environment;
use entry::Links;
use lane_ends::LaneEnds;
use log::Log;

/// The id of the point before the first entry, which every tree has.
const ROOT_ID: &str = "root";

pub type SharedHistory = Rc<RefCell<History>>;

#[derive(Default)]
pub struct History {
    log: Log,
    head: Option<Rc<Entry>>,
    lane_ends: RefCell<LaneEnds>,
    /// Whether a run holds the context.
    busy: bool,
    /// How many entries the store has, if there is one.
    stored: usize,
    /// Whether an [`ExcerptReader`] made it.
    is_excerpt: bool,
    has_gaps: bool,
    /// A page's oldest entry, which is there only as the parent of the next.
    page_above: Option<EntryId>,
}

impl History {
    /// The conversation's own lane, up to the head.
    pub fn branch(&self) -> Branch {
        self.lane(&Lane::default())
    }

    /// A lane's entries up to the head.
    pub fn lane(&self, lane: &Lane) -> Branch {
        self.lane_up_to(self.head.as_ref(), lane)
    }

    /// The entries of every lane from the head to the root.
    pub fn lineage(&self) -> impl Iterator<Item = &Entry> {
        Entry::lineage(self.head.as_deref())
    }

    pub fn head_id(&self) -> String {
        Entry::id_or_root(self.head.as_deref())
    }

    pub fn fork(&self) -> Self {
        let Self { is_excerpt, has_gaps, .. } = *self;
        Self { log: self.log.fork(), head: self.head.clone(), is_excerpt, has_gaps, ..Self::default() }
    }

    /// Moves the head. The branch that it leaves stays in the tree.
    pub fn restore(&mut self, id: &str) -> Result<()> {
        self.ensure_idle()?;
        self.head = self.find(id)?;
        Ok(())
    }

    /// Whether a call may have this id already. With gaps, any may.
    pub fn has_call(&self, id: &str) -> bool {
        self.has_gaps || self.log.has_mark(calls::call_mark(id))
    }

    /// Whether the last run neither ended nor paused, and is not running here.
    pub fn is_interrupted(&self) -> bool {
        !self.busy && self.branch().progress().phase == Phase::Running
    }

    /// The entries from `position` on, oldest first.
    pub fn entries_since(&self, position: usize) -> Vec<Rc<Entry>> {
        self.log.since(position)
    }

    /// The position that the next entry will have.
    pub fn next_position(&self) -> usize {
        self.log.len()
    }

    pub fn next_id(&self, environment: &dyn Environment) -> EntryId {
        // 48 bits: ample to tell forks apart, and short enough for a model to copy.
        EntryId { position: self.log.len(), tag: environment.random() >> 16 }
    }

    /// Appends below the head. Only a run that holds the context may call this directly.
    pub fn push(&mut self, lane: &Lane, kind: EntryKind, environment: &dyn Environment) -> Result<()> {
        self.push_as(self.next_id(environment), lane, kind, environment)
    }

    /// As `push`, for an entry that names its own id, which must be from `next_id`.
    pub fn push_as(
        &mut self,
        id: EntryId,
        lane: &Lane,
        kind: EntryKind,
        environment: &dyn Environment,
    ) -> Result<()> {
        self.advance(Entry::new(id, self.head.clone(), lane.clone(), environment.date(), None, kind))
    }

    /// A write from outside ends a run that was paused or cut by a crash.
    pub fn end_run(&mut self, environment: &dyn Environment) -> Result<()> {
        if !self.head.as_ref().is_some_and(|head| head.is_in_run) {
            return Ok(());
        }
        let (lane, steering, progress) =
            (Lane::default(), self.branch().steering(), self.branch().progress());
        let ending = (progress.phase == Phase::Running).then(|| progress.ending_with(Outcome::Interrupted));
        self.close_calls(&lane, environment)?;
        for message in steering {
            self.push(&lane, EntryKind::Message(message, None), environment)?;
        }
        self.push(&lane, EntryKind::RunEnd(ending), environment)
    }

    /// Every entry that is written passes through here.
    fn advance(&mut self, entry: Entry) -> Result<()> {
        let before = self.lane(&entry.lane);
        rules::check(&entry, &before, &self.log).map_err(|violation| {
            Error::new(Code::Internal, format!("an entry was not written, since it {violation}"))
        })?;
        self.head = Some(self.insert(entry, &before));
        Ok(())
    }

    /// Adds an entry that has passed the rules. `before` is its lane up to it.
    fn insert(&mut self, mut entry: Entry, before: &Branch) -> Rc<Entry> {
        entry.links = Links {
            previous: before.last.clone(),
            last_non_result: before.last_non_result().cloned(),
            after_fold: match &entry.kind {
                EntryKind::Fold(fold) => Some(Box::new(before.after_fold(fold))),
                _ => entry.links.after_fold.take(),
            },
        };
        self.lane_ends.get_mut().note(&entry);
        let entry = Rc::new(entry);
        self.log.push(entry.clone());
        entry
    }

    fn lane_up_to(&self, end: Option<&Rc<Entry>>, lane: &Lane) -> Branch {
        let last = match end {
            Some(end) if end.lane != *lane => {
                self.lane_ends.borrow_mut().find(end, lane).and_then(|position| self.log.get(position))
            }
            _ => end.cloned(),
        };
        Branch::new(last, lane.clone())
    }

    /// Keeps all that `write` writes, or none of it.
    fn atomically(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let start = self.checkpoint();
        write(self).inspect_err(|_| self.roll_back(start))
    }

    pub fn entry_with(&self, id: EntryId) -> Option<Rc<Entry>> {
        self.log.get(id.position).filter(|entry| entry.id == id)
    }

    fn find(&self, id: &str) -> Result<Option<Rc<Entry>>> {
        let entry = EntryId::parse(id).and_then(|id| self.entry_with(id));
        if entry.is_none() && id != ROOT_ID {
            return Err(Error::new(
                Code::InvalidInput,
                format!("this context has nothing with the id \"{id}\""),
            ));
        }
        Ok(entry)
    }

    pub fn ensure_idle(&self) -> Result<()> {
        if self.busy {
            let message = "a run is using this context: wait for its result, abort it, or use a fork";
            return Err(Error::new(Code::ContextBusy, message));
        }
        Ok(())
    }
}

/// A run's hold on a context. Until it is dropped, nothing else can write there.
pub struct Claim(SharedHistory);

impl Claim {
    pub fn new(context: &SharedHistory) -> Result<Self> {
        context.borrow().ensure_idle()?;
        context.borrow_mut().busy = true;
        Ok(Self(context.clone()))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.0.borrow_mut().busy = false;
    }
}
