//! Sums over a lane together with its sub-agents and workflow steps.

use super::{Entry, EntryKind, History, Lane};
use crate::json::Positions;
use crate::scope::Scopes;
use crate::usage::Spending;

impl History {
    /// What was spent from the position `since` on.
    pub fn spending(&self, lane: &Lane, since: usize) -> Spending {
        let mut spending = Spending::default();
        self.visit_with_children(lane, since, &mut |entry| {
            if let Some(spend) = entry.spend() {
                spending.add(spend);
            }
        });
        spending
    }

    /// The labels on all that was written.
    pub fn all_scopes(&self, lane: &Lane) -> Scopes {
        let mut scopes = Scopes::default();
        self.visit_with_children(lane, 0, &mut |entry| match &entry.kind {
            EntryKind::RunStart(start) => scopes.add(&start.scopes),
            EntryKind::RunResume(added) => scopes.add(added),
            _ => entry.shown().into_iter().for_each(|message| scopes.add(&message.scopes)),
        });
        scopes
    }

    fn visit_with_children(&self, lane: &Lane, since: usize, visit: &mut dyn FnMut(&Entry)) {
        if lane.is_main() {
            return self.lineage().take_while(|entry| entry.id.position >= since).for_each(visit);
        }
        let mut lanes = vec![lane.clone()];
        // A damaged log can open a lane twice.
        let mut opened = Positions::default();
        while let Some(lane) = lanes.pop() {
            for entry in self.lane(&lane).entries() {
                if entry.id.position >= since {
                    visit(entry);
                }
                if let EntryKind::Child(child) = &entry.kind
                    && opened.insert(child.lane.hash(), entry.id.position).is_none()
                {
                    lanes.push(child.lane.clone());
                }
            }
        }
    }
}
