//! How much of a context its store has. Storing is appending the entries after that.

use std::rc::Rc;

use super::record_read::Record;
use super::saved::{RECORD_LEVELS, VERSION, check_version};
use super::{Entry, EntryKind, History, Lane};
use crate::error::{Code, Result};
use crate::host::Environment;
use crate::json::{self, Document, Path};
use crate::read;

/// A point that a context can be taken back to, with nothing after it kept.
#[derive(Clone)]
pub struct Checkpoint {
    length: usize,
    head: Option<Rc<Entry>>,
}

pub(super) fn stored_path(position: usize) -> Path<'static> {
    Path::Index(&Path::Root("the stored record "), position)
}

/// Each record has a version, since a newer release may have appended it.
pub(super) fn parse_stored(text: &str, position: usize) -> Result<Record> {
    let path = stored_path(position);
    let document = read::parse(text, RECORD_LEVELS, &path.to_string(), Code::Store)?;
    check_version(document.root(), &path, Code::Store)?;
    Record::read(document.root(), position, &path, Code::Store)
}

impl History {
    /// Adds the next of the store's records.
    pub fn load_record(&mut self, text: &str) -> Result<()> {
        self.add_record(parse_stored(text, self.stored)?, &stored_path(self.stored), Code::Store)?;
        self.stored = self.log.len();
        self.head = self.implied_head(self.stored);
        Ok(())
    }

    pub fn stored_length(&self) -> usize {
        self.stored
    }

    /// Whether `record` is the one that this history has at `position`.
    pub fn has_record(&self, position: usize, record: &str) -> bool {
        let Ok(document) = Document::parse_wrapped(record, RECORD_LEVELS) else { return false };
        self.log.get(position).is_some_and(|entry| document.root().get("id").is(&entry.id.to_string()))
    }

    /// Notes the head, if a reader of the log would take another for it. Gives the log's length.
    pub fn record_head(&mut self, environment: &dyn Environment) -> Result<usize> {
        let position = |head: &Option<Rc<Entry>>| head.as_ref().map(|entry| entry.id.position);
        if position(&self.implied_head(self.log.len())) != position(&self.head) {
            let head = self.head.clone();
            self.push(&Lane::default(), EntryKind::Head, environment)?;
            self.head = head;
        }
        Ok(self.log.len())
    }

    pub fn unstored_records(&self) -> Vec<String> {
        let write = |entry: &Rc<Entry>| json::object(|out| entry.write_fields(out.field("version", VERSION)));
        self.log.since(self.stored).iter().map(write).collect()
    }

    pub fn mark_stored(&mut self, length: usize) {
        self.stored = length;
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { length: self.log.len(), head: self.head.clone() }
    }

    /// Forgets what was written since `start` and no store has taken, so that memory never tells of
    /// more than a reload would.
    pub fn roll_back(&mut self, start: Checkpoint) {
        let has_stored_more = self.stored > start.length;
        self.head = if has_stored_more { self.implied_head(self.stored) } else { start.head };
        self.lane_ends.take();
        self.log = self.log.up_to(self.stored.max(start.length));
    }

    /// The head of a log of this length: its last entry, or the one which that names.
    fn implied_head(&self, length: usize) -> Option<Rc<Entry>> {
        let last = self.log.get(length.checked_sub(1)?)?;
        if matches!(last.kind, EntryKind::Head) { last.parent.clone() } else { Some(last) }
    }
}
