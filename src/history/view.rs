//! What the model sees of a lane.

use std::rc::Rc;

use super::calls::{is_closing_result, unknown_result};
use super::entry::{AfterFold, ImportedResult};
use super::{Branch, Entry, EntryKind, Fold, View};
use crate::message::SharedMessage;

impl Branch {
    /// What the model sees.
    pub fn messages(&self) -> Vec<SharedMessage> {
        in_call_order(self.visible().into_iter().filter_map(|entry| entry.shown()))
    }

    /// The entries that are shown, oldest first. A fold stands where the last of what it covers stood.
    pub fn visible(&self) -> Vec<&Rc<Entry>> {
        let (mut visible, mut blocked) = (Vec::new(), BlockedInputs::default());
        for entry in self.entries() {
            if let Some(fold) = &entry.links.after_fold {
                let (before, after) = fold.kept.split_at_checked(fold.summary_index).unwrap_or_default();
                visible.extend(after.iter().rev());
                visible.extend(entry.shown().map(|_| entry));
                visible.extend(before.iter().rev());
                break;
            }
            if !blocked.includes(entry) && entry.message().is_some() {
                visible.push(entry);
            }
        }
        visible.reverse();
        visible
    }

    /// Folded ones too, since a summary holds what they said.
    pub fn imported_results(&self) -> Vec<ImportedResult> {
        let mut found = Vec::new();
        for entry in self.entries() {
            if let Some(fold) = &entry.links.after_fold {
                found.extend_from_slice(&fold.imported_results);
                break;
            }
            let caller = entry.links.last_non_result.as_ref().map(|caller| &caller.kind);
            if let Some(EntryKind::Message(caller, None)) = caller
                && let Some(message) = entry.message().filter(|message| !is_closing_result(message))
                && let Some(result) = message.result()
            {
                for call in caller.calls().iter().filter(|call| call.answers_to(&result.call_id)) {
                    found.push(ImportedResult { tool: call.name.clone(), scopes: message.scopes.clone() });
                }
            }
        }
        found
    }

    /// Whether there has been a fold since the last start that has a view.
    pub fn needs_view(&self) -> bool {
        let decide = |entry: &Rc<Entry>| match &entry.kind {
            EntryKind::Fold(_) => Some(true),
            EntryKind::RunStart(start) => start.view.as_ref().map(|_| false),
            _ => None,
        };
        self.entries().find_map(decide).unwrap_or_default()
    }

    pub fn view(&self) -> View {
        let positions = self.visible().iter().map(|entry| entry.id.position).collect();
        View { positions, imported_results: self.imported_results() }
    }

    /// What remains of this branch once `fold` is added to it.
    pub(super) fn after_fold(&self, fold: &Fold) -> AfterFold {
        let mut after = AfterFold { kept: Vec::new(), summary_index: 0, imported_results: Vec::new() };
        let mut covered = fold.covers.iter().peekable();
        for entry in self.visible() {
            match covered.next_if(|&&position| position == entry.id.position) {
                Some(_) => after.summary_index = after.kept.len(),
                None => after.kept.push(entry.clone()),
            }
        }
        for result in self.imported_results() {
            if !after.imported_results.contains(&result) {
                after.imported_results.push(result);
            }
        }
        after
    }
}

/// Finds the inputs of workflows that a step blocked. Unlike an agent's, such an input was a message before any hook saw it.
#[derive(Default)]
pub(super) struct BlockedInputs {
    is_in_blocked_run: bool,
    is_input_next: bool,
}

impl BlockedInputs {
    /// Must be asked of each entry of one lane, newest first.
    pub fn includes(&mut self, entry: &Entry) -> bool {
        match &entry.kind {
            EntryKind::RunEnd(ending) => self.is_in_blocked_run = ending.is_some_and(|it| it.is_blocked),
            EntryKind::RunStart(start) => {
                self.is_input_next |= self.is_in_blocked_run && start.input.is_some()
            }
            EntryKind::Message(..) => return std::mem::take(&mut self.is_input_next),
            _ => {}
        }
        false
    }
}

/// Results are recorded as they end, and shown in the order of their calls. `messages` come oldest first.
pub fn in_call_order<'a>(messages: impl DoubleEndedIterator<Item = &'a SharedMessage>) -> Vec<SharedMessage> {
    order_from_newest(&mut messages.rev())
}

/// Apart from `in_call_order`, so that the binary holds this once and not once for each iterator.
fn order_from_newest(messages: &mut dyn Iterator<Item = &SharedMessage>) -> Vec<SharedMessage> {
    let mut ordered = Vec::new();
    let mut results: Vec<&SharedMessage> = Vec::new();
    for message in messages {
        if message.result().is_some() {
            results.push(message);
            continue;
        }
        let is_last = ordered.is_empty();
        for call in message.calls().iter().rev() {
            let answers = |result: &&SharedMessage| result.result().is_some_and(|it| it.call_id == call.id);
            // Taken out, so that results which are in order already are each found at once.
            if let Some(index) = results.iter().position(answers) {
                ordered.push(results.remove(index).clone());
            } else if !is_last {
                // Only what `rules::is_from_first_merge` admits leaves such a call.
                ordered.push(unknown_result(call, &message.scopes));
            }
        }
        results.clear();
        ordered.push(message.clone());
    }
    ordered.reverse();
    ordered
}
