//! Reads a part of one branch from a stored log, so that the cost does not depend on the rest.
//!
//! It goes from the head towards the root, and asks for one record at a time.

use std::rc::Rc;

use super::entry::AfterFold;
use super::record_read::Record;
use super::stored::{parse_stored, stored_path};
use super::{EntryId, EntryKind, History, ROOT_ID, View};
use crate::error::{Code, Error, Result};
use crate::json::Positions;
use crate::message::{Content, Message, Part, Role, SharedMessage, ToolResult};

/// In records. Those of other branches in a shorter gap are read too, so that their calls' ids stay known.
const SHORT_GAP: usize = 200;
/// In bytes. A page that has reached this takes no further turn.
const FULL_PAGE: usize = 4 << 20;
/// In bytes, about.
const EMPTY_RECORD: usize = 200;

/// How much of the branch is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// What a run needs: all that the model sees, and the whole of the last run.
    Run,
    /// So many of the last turns, as their user saw them. No run can continue from it.
    Page(usize),
    /// The whole branch, without the contents of its files.
    Text,
}

pub struct ExcerptReader {
    extent: Extent,
    length: usize,
    /// `None` until the log's last record has told it.
    head: Option<Option<EntryId>>,
    /// The newest entry of the branch that is yet to be read.
    wanted: Option<EntryId>,
    next_position: Option<usize>,
    /// Newest first, each with whether it is on the branch.
    records: Vec<(Record, bool)>,
    /// Of the run's start at which the walk ended, with its position.
    view: Option<(Rc<View>, usize)>,
    /// The positions that a fold on the branch has replaced.
    covered: Positions,
    /// Whether a call may wait at the head. Any later record, on any branch, may then have used its pending id.
    may_wait: bool,
    questions: usize,
    /// Whether the oldest record so far belongs to the input of a turn.
    is_at_question: bool,
    /// Where the input of the oldest run so far begins. A page holds whole runs.
    input_start: usize,
    /// Where the input of the last run begins, once that is known. No child before it can be resumed.
    last_input_start: Option<usize>,
    page_above: Option<EntryId>,
    size: usize,
}

impl ExcerptReader {
    /// For a log of `length` records. Without `head`, the branch is the one that the log ends on.
    pub fn new(length: usize, extent: Extent, head: Option<&str>) -> Result<Self> {
        let head = head.map(|id| match EntryId::parse(id) {
            None if id == ROOT_ID => Ok(None),
            id => id.filter(|id| id.position < length).map(Some).ok_or_else(no_such_head),
        });
        let head = head.transpose()?;
        Ok(Self {
            extent,
            length,
            head,
            wanted: head.flatten(),
            // A run checks by the last record that the log is still the same.
            next_position: length.checked_sub(1),
            records: Vec::new(),
            view: None,
            covered: Positions::default(),
            may_wait: head.is_none(),
            questions: 0,
            is_at_question: false,
            input_start: length,
            last_input_start: None,
            page_above: None,
            size: 0,
        })
    }

    /// The position of the record that `add` takes next. `None` once there are enough.
    pub fn next_position(&self) -> Option<usize> {
        self.next_position
    }

    /// A measure of the memory that the records so far will take, in bytes of visible text.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn add(&mut self, text: &str) -> Result<()> {
        let Some(position) = self.next_position else { return Ok(()) };
        let mut record = parse_stored(text, position)?;
        if self.head.is_none() {
            self.wanted = if let EntryKind::Head = record.kind { record.parent } else { Some(record.id) };
            self.head = Some(self.wanted);
        }
        let is_on_branch = self.view.is_some() || self.wanted == Some(record.id);
        let is_folded = self.extent == Extent::Run && self.covered.contains(position as u64);
        let is_past_child = !record.lane.is_main() && self.last_input_start > Some(position);
        self.size += if is_past_child && empty_result(&mut record.kind) {
            EMPTY_RECORD
        } else if !is_on_branch || is_folded || self.extent == Extent::Text {
            // What no model sees is never encoded or sent.
            text.len().saturating_sub(empty_files(&mut record.kind)) / 2
        } else {
            text.len()
        };
        if is_on_branch && self.view.is_none() {
            self.follow(&record);
        }
        self.next_position = self.position_before(position)?;
        self.records.push((record, is_on_branch));
        Ok(())
    }

    /// Takes note of a record of the branch, and decides whether its parent is wanted.
    fn follow(&mut self, record: &Record) {
        self.wanted = record.parent;
        if let EntryKind::Fold(fold) = &record.kind {
            for &position in &fold.covers {
                self.covered.insert(position as u64, 0);
            }
        }
        if !record.lane.is_main() {
            return;
        }
        match &record.kind {
            EntryKind::RunStart(start) => {
                self.may_wait = false;
                self.input_start = start.input_start;
                self.last_input_start.get_or_insert(start.input_start);
                self.note_question(start.block.is_some());
                if self.extent == Extent::Run {
                    self.view = start.view.clone().map(|view| (view, record.id.position));
                }
            }
            EntryKind::RunEnd(_) => {
                self.may_wait = false;
                self.note_turn_end(record);
            }
            EntryKind::Message(message, reply_info) => match &message.role {
                Role::User(_) => self.note_question(true),
                // No run wrote it, as in a seed, so no run's end follows it.
                Role::Assistant(reply) if reply_info.is_none() && reply.calls.is_empty() => {
                    self.note_turn_end(record);
                }
                Role::Assistant(_) => self.note_question(false),
                _ => {}
            },
            _ => {}
        }
    }

    fn note_turn_end(&mut self, record: &Record) {
        if let Extent::Page(turns) = self.extent
            && self.is_at_question
            && record.id.position < self.input_start
            && (self.questions >= turns || self.size >= FULL_PAGE)
        {
            self.wanted = None;
            self.page_above = Some(record.id);
        }
        self.is_at_question = false;
    }

    fn note_question(&mut self, is_question: bool) {
        self.is_at_question = is_question;
        self.questions += usize::from(is_question);
    }

    fn position_before(&self, position: usize) -> Result<Option<usize>> {
        if let Some((view, _)) = &self.view {
            return Ok(view.positions.iter().copied().filter(|&shown| shown < position).max());
        }
        let Some(wanted) = self.wanted else { return Ok(None) };
        match position.checked_sub(wanted.position) {
            None | Some(0) if self.head == Some(self.wanted) => Err(no_such_head()),
            None | Some(0) => {
                Err(Error::new(Code::Store, format!("a stored record's parent, {wanted}, is not before it")))
            }
            Some(gap) if self.may_wait || gap <= SHORT_GAP => Ok(Some(position - 1)),
            Some(_) => Ok(Some(wanted.position)),
        }
    }

    /// Each record of the branch becomes the parent of the next, whatever lay between them.
    pub fn finish(&mut self) -> Result<History> {
        let has_gaps = self.records.len() < self.length;
        let mut history = History { stored: self.length, is_excerpt: true, has_gaps, ..History::default() };
        history.page_above = self.page_above;
        let view_position = self.view.as_ref().map(|(_, position)| *position);
        while let Some((record, is_on_branch)) = self.records.pop() {
            let position = record.id.position;
            history.log.skip_to(position);
            if !is_on_branch {
                // It is here for its id, and for the ids that it has used.
                let parent = record.parent.and_then(|parent| history.log.get(parent.position));
                history.log.push(Rc::new(record.into_entry(parent)));
                continue;
            }
            let mut entry = record.into_entry(history.head.clone());
            if let Some((view, _)) = self.view.as_ref().filter(|_| view_position == Some(position)) {
                entry.links.after_fold = Some(Box::new(history.read_view(view)));
            }
            let lacks_folded = matches!(self.extent, Extent::Page(_)) || view_position > Some(position);
            let inserted = history.insert_read(entry, lacks_folded);
            let refuse = |problem| Error::new(Code::Store, format!("{} {problem}", stored_path(position)));
            history.head = Some(inserted.map_err(refuse)?);
        }
        Ok(history)
    }
}

impl History {
    /// Fails for an excerpt, of which the other branches and the folded messages cannot be asked.
    pub fn ensure_whole(&self) -> Result<()> {
        if self.is_excerpt {
            let message =
                "this context holds only what the model sees: remove fullHistory: false from the agent";
            return Err(Error::new(Code::InvalidConfig, message));
        }
        Ok(())
    }

    /// Whether the store has entries that are not here.
    pub fn has_gaps(&self) -> bool {
        self.has_gaps
    }

    /// For a page, the head of the page above it, if there is one.
    pub fn page_above(&self) -> Option<EntryId> {
        self.page_above
    }

    /// If the excerpt begins at a view, the client's id for that run's input, or else the id of its start.
    pub fn view_name(&self) -> Option<String> {
        self.branch().entries().find_map(|entry| match &entry.kind {
            EntryKind::RunStart(start) if entry.links.after_fold.is_some() => {
                Some(start.input_id.clone().unwrap_or_else(|| entry.id.to_string()))
            }
            _ => None,
        })
    }

    fn read_view(&self, view: &View) -> AfterFold {
        let kept = view.positions.iter().filter_map(|&position| self.log.get(position)).collect();
        AfterFold { kept, summary_index: 0, imported_results: view.imported_results.clone() }
    }
}

fn no_such_head() -> Error {
    Error::new(Code::InvalidInput, "the conversation has no such point")
}

/// Returns whether it is a result. What a script reads counts no tokens, so no fold would ever put it out of reach.
fn empty_result(kind: &mut EntryKind) -> bool {
    let EntryKind::Message(message, _) = kind else { return false };
    let Some(result) = message.result() else { return false };
    let content = Content::Text(String::new());
    let emptied = ToolResult { call_id: result.call_id.clone(), content, is_error: result.is_error };
    *message = SharedMessage::new(Message::labelled(Role::Tool(emptied), message.scopes.clone()));
    true
}

/// Keeps each file's name and type. Gives the number of bytes that this frees.
fn empty_files(kind: &mut EntryKind) -> usize {
    let mut freed = 0;
    let mut empty = |message: &mut SharedMessage| {
        let emptied = message.replacing_files(&mut |media| {
            freed += media.size() as usize / 3 * 4;
            Some(Part::Media(media.emptied()))
        });
        if let Some(emptied) = emptied {
            *message = emptied;
        }
    };
    match kind {
        EntryKind::Message(message, _) => empty(message),
        EntryKind::Shortened { shown, original } => [shown, original].into_iter().for_each(empty),
        _ => {}
    }
    freed
}
