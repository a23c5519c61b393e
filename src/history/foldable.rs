//! How full the model's window is, and what can be folded to make room.

use std::rc::Rc;

use super::{Branch, Entry, EntryKind};
use crate::message::Role;

impl Branch {
    /// What the provider last reported, plus an estimate for all that came after. `None` if it has reported
    /// nothing since the last fold.
    pub fn reported_tokens(&self) -> Option<u64> {
        let mut since = 0;
        for entry in self.entries() {
            match &entry.kind {
                EntryKind::Fold(_) => return None,
                // A merged reply's figure is that of another history.
                EntryKind::Message(_, Some(info)) if info.spend.reported().input > 0 && !entry.is_copy => {
                    return Some(info.spend.usage.tokens().saturating_add(since));
                }
                _ => since += entry.message().map_or(0, |message| message.estimate_tokens()),
            }
        }
        None
    }

    /// All that is shown, but for system messages, the run's own input from `input_start` on, and the last `keep` steps.
    pub fn foldable(&self, keep: u64, input_start: usize) -> Vec<&Rc<Entry>> {
        let mut visible = self.visible();
        for _ in 0..keep {
            let last_step =
                visible.iter().rposition(|entry| entry.message().is_some_and(|it| it.assistant().is_some()));
            let Some(last_step) = last_step else { break };
            visible.truncate(last_step);
        }
        // A result goes the way of its call.
        let mut is_folded = false;
        visible.retain(|entry| {
            is_folded = match (&entry.kind, entry.message().map(|message| &message.role)) {
                (EntryKind::Fold(_) | EntryKind::Message(_, Some(_)), _) => true,
                (_, Some(Role::Tool(_))) => is_folded,
                (_, Some(Role::System(_))) => false,
                _ => entry.id.position < input_start,
            };
            is_folded
        });
        visible
    }
}
