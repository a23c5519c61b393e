//! The originals behind a fold, a shortened result or a sub-agent's answer.

use std::rc::Rc;

use super::{Branch, Child, Entry, EntryKind, History, in_call_order};
use crate::error::{Code, Error, Result};
use crate::message::SharedMessage;

impl History {
    /// Looks on the current branch first, and then on the others.
    pub fn unfold(&self, id: &str) -> Result<Vec<SharedMessage>> {
        let on_branch_to = |tip: &String| {
            let mut other = self.fork();
            other.restore(tip).ok()?;
            other.unfold_on_branch(id)
        };
        self.unfold_on_branch(id).or_else(|| self.tips().iter().find_map(on_branch_to)).ok_or_else(|| {
            let message = format!("no fold, shortened result or sub-agent has the id \"{id}\"");
            Error::new(Code::InvalidInput, message)
        })
    }

    fn unfold_on_branch(&self, id: &str) -> Option<Vec<SharedMessage>> {
        // A child's result may be shortened too, and its whole run tells more.
        let child = self.lineage().find_map(|entry| match &entry.kind {
            EntryKind::Child(child) if child.id == id && !child.is_side_lane() => {
                Some(self.messages_of(child))
            }
            _ => None,
        });
        let mut lineage = std::iter::successors(self.head.as_ref(), |entry| entry.parent.as_ref());
        child.or_else(|| lineage.find_map(|entry| behind(entry, id)))
    }

    /// The calls in a script's side lanes follow the results of the calls that they overlapped.
    fn messages_of(&self, child: &Child) -> Vec<SharedMessage> {
        let branch = self.lane(&child.lane);
        let entries: Vec<_> = branch.entries().collect();
        let (mut messages, mut own, mut overlapping) = (Vec::new(), Vec::new(), Vec::new());
        for entry in entries.into_iter().rev() {
            if let EntryKind::Child(side) = &entry.kind
                && side.is_side_lane()
            {
                overlapping.extend_from_slice(&self.lane(&side.lane).originals(&|_| true));
            }
            if entry.message().is_some() && !entry.is_result() && !overlapping.is_empty() {
                messages.extend_from_slice(&in_call_order(std::mem::take(&mut own).into_iter()));
                messages.extend_from_slice(&std::mem::take(&mut overlapping));
            }
            own.extend(entry.original());
        }
        messages.extend_from_slice(&in_call_order(own.into_iter()));
        messages.extend_from_slice(&overlapping);
        messages
    }
}

impl Branch {
    /// For the model, which may read only what was taken from its own view.
    pub fn unfold(&self, id: &str) -> Option<Vec<SharedMessage>> {
        // Any result may have been shortened for one request, which leaves no trace in the history.
        let result = |entry: &Rc<Entry>| {
            let message =
                entry.message().filter(|it| it.result().is_some_and(|result| result.call_id == id))?;
            Some(vec![message.clone()])
        };
        self.entries().find_map(|entry| behind(entry, id).or_else(|| result(entry)))
    }

    fn originals(&self, is_wanted: &dyn Fn(&Entry) -> bool) -> Vec<SharedMessage> {
        let wanted = self.entries().filter(|entry| is_wanted(entry));
        let originals: Vec<_> = wanted.filter_map(|entry| entry.original()).collect();
        in_call_order(originals.into_iter().rev())
    }
}

fn behind(entry: &Rc<Entry>, id: &str) -> Option<Vec<SharedMessage>> {
    match &entry.kind {
        EntryKind::Fold(_) if entry.id.to_string() == id => Some(covered_by(entry)),
        EntryKind::Shortened { original, .. }
            if entry.id.to_string() == id || original.result()?.call_id == id =>
        {
            Some(vec![original.clone()])
        }
        _ => None,
    }
}

/// Earlier folds among what `fold` covers are opened too.
fn covered_by(fold: &Rc<Entry>) -> Vec<SharedMessage> {
    let branch = Branch::new(Some(fold.clone()), fold.lane.clone());
    let mut is_covered = vec![false; fold.id.position];
    for entry in branch.entries() {
        if let EntryKind::Fold(inner) = &entry.kind
            && is_covered.get(entry.id.position) != Some(&false)
        {
            for &position in &inner.covers {
                if let Some(mark) = is_covered.get_mut(position) {
                    *mark = true;
                }
            }
        }
    }
    branch.originals(&|entry| is_covered.get(entry.id.position) == Some(&true))
}

/// Ends the note on a shortened result, where the model has the tool.
pub fn unfold_hint(call_id: &str) -> String {
    format!("; unfold \"{call_id}\" to read all")
}
