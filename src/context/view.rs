//! What the model sees of a branch, and what stands behind it.

use super::calls::unknown_result;
use super::{Body, Branch, Entry};
use crate::message::SharedMessage;

impl Branch {
    /// What the model sees.
    pub fn messages(&self) -> Vec<SharedMessage> {
        in_call_order(self.visible().into_iter().filter_map(Entry::shown))
    }

    /// The entries that are shown, oldest first. A fold stands where the last of what it covers stood.
    pub fn visible(&self) -> Vec<&Entry> {
        let entries: Vec<_> = self.entries().filter(|entry| entry.shown().is_some()).collect();
        let mut visible: Vec<&Entry> = Vec::with_capacity(entries.len());
        for entry in entries.into_iter().rev() {
            let Body::Fold(fold) = &entry.body else {
                visible.push(entry);
                continue;
            };
            let mut covered = fold.covers.iter().peekable();
            for earlier in std::mem::take(&mut visible) {
                if covered.next_if(|&&position| position == earlier.id.position).is_none() {
                    visible.push(earlier);
                } else if covered.peek().is_none() {
                    visible.push(entry);
                }
            }
        }
        visible
    }

    /// The originals behind a fold, a shortened result or a child, if this branch has one with that id.
    pub fn unfold(&self, id: &str) -> Option<Vec<SharedMessage>> {
        // A child's result may be shortened too, and its whole run tells more.
        let child = self.all_entries().find_map(|entry| match &entry.body {
            Body::Child(child) if child.id == id => {
                Some(self.in_lane(child.lane.clone()).originals(&|_| true))
            }
            _ => None,
        });
        child.or_else(|| self.all_entries().find_map(|entry| self.behind(entry, id)))
    }

    /// As `unfold`, for the model: only what was taken from its own view.
    pub fn unfold_own(&self, id: &str) -> Option<Vec<SharedMessage>> {
        self.entries().find_map(|entry| self.behind(entry, id))
    }

    fn behind(&self, entry: &Entry, id: &str) -> Option<Vec<SharedMessage>> {
        match &entry.body {
            Body::Fold(_) if entry.id.to_string() == id => Some(self.covered_by(entry)),
            Body::Shortened { original, .. }
                if entry.id.to_string() == id || original.result()?.call_id == id =>
            {
                Some(vec![original.clone()])
            }
            _ => None,
        }
    }

    /// Earlier folds among what `fold` covers are opened too.
    fn covered_by(&self, fold: &Entry) -> Vec<SharedMessage> {
        let mut is_covered = vec![false; fold.id.position];
        for entry in Entry::lineage(Some(fold)) {
            if let Body::Fold(inner) = &entry.body
                && is_covered.get(entry.id.position) != Some(&false)
            {
                for &position in &inner.covers {
                    if let Some(mark) = is_covered.get_mut(position) {
                        *mark = true;
                    }
                }
            }
        }
        self.in_lane(fold.lane.clone()).originals(&|entry| is_covered.get(entry.id.position) == Some(&true))
    }

    fn originals(&self, is_wanted: &dyn Fn(&Entry) -> bool) -> Vec<SharedMessage> {
        let wanted: Vec<_> =
            self.entries().filter(|entry| is_wanted(entry)).filter_map(Entry::original).collect();
        in_call_order(wanted.into_iter().rev())
    }
}

/// Results are recorded as they end, and shown in the order of their calls. `messages` come oldest first.
pub fn in_call_order<'a>(messages: impl DoubleEndedIterator<Item = &'a SharedMessage>) -> Vec<SharedMessage> {
    let mut ordered = Vec::new();
    let mut results: Vec<&SharedMessage> = Vec::new();
    for message in messages.rev() {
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

/// Ends the note on a shortened result, where the model has the tool.
pub fn unfold_hint(call_id: &str) -> String {
    format!("; unfold \"{call_id}\" to read all")
}
