//! Calls that wait for the caller. Each waits under an id that works once, in the whole tree.

use super::calls::{call_mark, result_mark};
use super::{Branch, CallState, Entry, EntryKind, History, Lane, OpenCall, Phase, Wait};
use crate::event::Pending;
use crate::json::{Positions, fingerprint};
use crate::message::ToolCall;

impl History {
    /// Every call that waits, at any depth, with the lane that it waits in.
    pub fn pending(&self) -> Vec<(Lane, Pending)> {
        self.pending_under(self.branch())
    }

    /// As `pending`, for one lane and its children.
    pub fn pending_under(&self, top: Branch) -> Vec<(Lane, Pending)> {
        let mut found = Vec::new();
        for branch in self.unended_under(top) {
            let waiting = self.open_calls(&branch).into_iter().filter_map(|open| self.as_pending(&open));
            found.extend(waiting.map(|pending| (branch.lane().clone(), pending)));
        }
        found
    }

    /// `top` and its children at any depth, as far as their runs have not ended.
    pub fn unended_under(&self, top: Branch) -> Vec<Branch> {
        let mut found = Vec::new();
        let mut branches = vec![top];
        // A damaged log can open a lane twice.
        let mut opened = Positions::default();
        let mut done = 0;
        while let Some(branch) = branches.get(done).cloned() {
            done += 1;
            if branch.progress().phase == Phase::Ended {
                continue;
            }
            for child in branch.unfinished_children().all {
                if opened.insert(child.lane.hash(), 0).is_none() {
                    branches.push(self.lane(&child.lane));
                }
            }
            found.push(branch);
        }
        found
    }

    /// As the branch has them, except that an approval which another branch has acted on no longer counts.
    pub fn open_calls(&self, branch: &Branch) -> Vec<OpenCall> {
        let mut calls = branch.open_calls();
        for open in &mut calls {
            if let CallState::Decided(wait, decision) = &open.state
                && self.log.has_mark(spent_mark(&decision.id))
            {
                open.state = CallState::Pending(wait.clone());
            }
        }
        calls
    }

    /// `None` unless the call waits.
    pub fn as_pending(&self, open: &OpenCall) -> Option<Pending> {
        let CallState::Pending(wait) = &open.state else { return None };
        let call = ToolCall { args: wait.args.clone(), ..open.call.clone() };
        Some(Pending {
            id: self.unused_id(wait),
            call,
            needs_approval: wait.needs_approval,
            scopes: wait.scopes.clone(),
        })
    }

    /// It follows from the tree, so every tab that opens a conversation shows the same one.
    fn unused_id(&self, wait: &Wait) -> String {
        let mut ids = (1u64..).map(|round| format!("{}-{round}", wait.name));
        ids.find(|id| !self.log.has_mark(used_mark(id))).unwrap_or_default()
    }
}

/// What the tree must remember of an entry, whichever branch it is on.
pub fn marks(entry: &Entry) -> impl Iterator<Item = u64> {
    let calls = entry.message().map(|message| message.calls()).unwrap_or_default();
    let other = match &entry.kind {
        EntryKind::Decision(decision) => Some(used_mark(&decision.id)),
        EntryKind::CallStart(start) => start.approval.as_deref().map(spent_mark),
        _ => entry.message().and_then(|message| message.result()).map(|result| result_mark(&result.call_id)),
    };
    calls.iter().map(|call| call_mark(&call.id)).chain(other)
}

fn used_mark(pending_id: &str) -> u64 {
    fingerprint(1, pending_id.as_bytes())
}

fn spent_mark(pending_id: &str) -> u64 {
    fingerprint(2, pending_id.as_bytes())
}
