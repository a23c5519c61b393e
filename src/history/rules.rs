//! What a tree may hold. Entries that are written and records that are read pass the same check, so whatever is
//! written can be read back.

use super::log::Log;
use super::{Branch, Entry, EntryKind, Fold};
use crate::json::{NameIndex, is_json};
use crate::message::Message;

/// Why an entry cannot stand where it is.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum Violation {
    #[error("is a result for no open call")]
    ResultWithoutCall,
    #[error("follows a call that has no result")]
    AfterOpenCall,
    #[error("has two calls with one id")]
    RepeatedCallId,
    #[error("opens a lane that is not just below its own, or is too deep")]
    MisplacedLane,
    #[error("parts a call from its result")]
    PartedCall,
    #[error("covers what is not before it")]
    MisplacedFold,
    #[error("has an input or an output that is no JSON")]
    NotJson,
}

/// `before` is the entry's lane up to it.
pub fn check(entry: &Entry, before: &Branch, log: &Log) -> Result<(), Violation> {
    if let Some(message) = entry.shown() {
        check_message(message, before, log)?;
    }
    match &entry.kind {
        // Children are ended and resumed by recursion, which a longer line of them could overflow.
        EntryKind::Child(child) if !child.lane.is_child_of(&entry.lane) => Err(Violation::MisplacedLane),
        EntryKind::Fold(fold) => check_fold(fold, before),
        EntryKind::StepOutput(output) if !is_json(&output.json) => Err(Violation::NotJson),
        EntryKind::RunStart(start) if !start.input.as_deref().is_none_or(is_json) => Err(Violation::NotJson),
        _ => Ok(()),
    }
}

/// The first release's merge did not close a child's calls before it added to that child's messages. Such records
/// are read as they are, and `in_call_order` supplies the results.
pub fn is_from_first_merge(entry: &Entry, violation: Violation) -> bool {
    let is_merged_message = entry.is_copy && matches!(entry.kind, EntryKind::Message(..));
    violation == Violation::AfterOpenCall && is_merged_message && !entry.lane.is_main()
}

/// Refuses what would give a request a call without its result, or a result without its call.
fn check_message(message: &Message, before: &Branch, log: &Log) -> Result<(), Violation> {
    if let Some(result) = message.result() {
        return if before.is_open(&result.call_id, log) { Ok(()) } else { Err(Violation::ResultWithoutCall) };
    }
    let mut ids = NameIndex::default();
    if message.calls().iter().any(|call| ids.insert(&call.id, 0).is_some()) {
        return Err(Violation::RepeatedCallId);
    }
    if before.open_calls().is_empty() { Ok(()) } else { Err(Violation::AfterOpenCall) }
}

fn check_fold(fold: &Fold, before: &Branch) -> Result<(), Violation> {
    let mut covers = fold.covers.iter().peekable();
    let mut is_call_covered = false;
    for earlier in before.visible() {
        let is_covered = covers.next_if(|&&position| position == earlier.id.position).is_some();
        if earlier.is_result() && is_covered != is_call_covered {
            return Err(Violation::PartedCall);
        }
        is_call_covered = is_covered;
    }
    if covers.peek().is_some() || fold.covers.is_empty() { Err(Violation::MisplacedFold) } else { Ok(()) }
}
