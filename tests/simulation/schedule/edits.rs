//! What a user does to a context outside a run. Whatever that is, the context must reopen.

use agentfold::internals::history::{History, SharedHistory};
use agentfold::internals::read_messages;

use super::intent::labelled_message;
use crate::checks::{Check, durability, injection};
use crate::stage::Stage;
use crate::tally::Seen;

#[derive(Default)]
pub struct Edits {
    /// The head after each run.
    pub snapshots: Vec<String>,
    /// The context's forks, and the one that it is a fork of. Any of them may be in the middle of a run.
    /// Each is with the number of its conversation.
    pub relatives: Vec<(usize, SharedHistory)>,
}

impl Edits {
    /// Sometimes restores, adds or merges. Gives whether that changed anything.
    pub fn apply(&self, stage: &Stage, context: &mut History, conversation: usize) -> bool {
        let restore = |context: &mut History| self.restore(stage, context, conversation);
        let edits: [&dyn Fn(&mut History); 3] = [&restore, &|it| add(stage, it), &|it| self.merge(stage, it)];
        let mut has_changed = false;
        for edit in edits {
            let head = context.head_id();
            edit(context);
            if context.head_id() != head {
                has_changed = true;
                durability::round_trip(stage, context);
            }
        }
        has_changed
    }

    fn restore(&self, stage: &Stage, context: &mut History, conversation: usize) {
        if self.snapshots.is_empty() || !stage.chance(20) {
            return;
        }
        let snapshot = stage.pick(&self.snapshots);
        // A snapshot of what was never stored is gone after a reopening.
        if *snapshot != context.head_id() && context.restore(snapshot).is_ok() {
            stage.note(|| format!("restores {snapshot}"));
            stage.count(Seen::Restore);
            stage.effects.borrow_mut().restore(conversation);
        }
    }

    fn merge(&self, stage: &Stage, context: &mut History) {
        if self.relatives.is_empty() || !stage.chance(40) {
            return;
        }
        let (conversation, relative) = stage.pick(&self.relatives);
        let (other, length) = (relative.borrow().fork(), context.next_position());
        let has_paused_child = context.pending().iter().any(|(lane, _)| !lane.is_main());
        if let Err(error) = context.merge(&other, &stage.world) {
            stage.fail(Check::Durability, format!("a merge was refused: {error}"));
        }
        if context.next_position() > length {
            stage.count(Seen::Merge);
            injection::merge(stage, *conversation);
            stage.count_if(has_paused_child, Seen::MergeOverPausedChild);
        }
    }
}

fn add(stage: &Stage, context: &mut History) {
    if stage.happens(6, Seen::Add) {
        let list = serde_json::json!([labelled_message(stage, "added")]);
        context.add(read_messages(&list.to_string()).unwrap(), &stage.world).unwrap();
    }
}
