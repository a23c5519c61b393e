//! Appends what another branch has and ours lacks.

use std::rc::Rc;

use super::calls::call_mark;
use super::unfold::unfold_hint;
use super::view::BlockedInputs;
use super::{Branch, Child, Entry, EntryKind, History, Phase, fresh_call_id};
use crate::error::Result;
use crate::host::Environment;
use crate::json::Positions;
use crate::message::{Content, Message, Part, Role, SharedMessage};
use crate::substring;

/// Pairs of a call's id on the other branch and on ours.
type Renames = Vec<(String, String)>;

impl History {
    /// Folds stay behind, and what they cover comes whole. So does a step that is unfinished over there: a
    /// later merge brings it with its results.
    pub fn merge(&mut self, other: &Self, environment: &dyn Environment) -> Result<()> {
        self.ensure_idle()?;
        // The identities of our entries, and the hashes of our calls' ids.
        let mut known = Positions::default();
        for entry in self.lineage() {
            known.insert(entry.identity, entry.id.position);
            for call in entry.message().map(|message| message.calls()).unwrap_or_default() {
                known.insert(call_mark(&call.id), entry.id.position);
            }
        }
        let theirs = other.branch();
        let unfinished = theirs.last_non_result().filter(|_| !theirs.open_calls().is_empty());
        let mut at_work = theirs.unfinished_children().all;
        at_work.retain(|child| other.lane(&child.lane).progress().phase != Phase::Ended);
        let end = unfinished.map_or(usize::MAX, |reply| reply.id.position);
        let is_new = |entry: &&Entry| {
            let is_at_work =
                at_work.iter().any(|child| entry.lane.is_within(&child.lane) || entry.opens(&child.lane));
            entry.id.position < end && !is_at_work && !known.contains(entry.identity)
        };
        let mut blocked = BlockedInputs::default();
        let is_allowed = |entry: &&Entry| !(entry.lane.is_main() && blocked.includes(entry));
        let new: Vec<_> = other.lineage().filter(is_allowed).filter(is_new).collect();

        self.atomically(|context| {
            let mut renames = Renames::new();
            let mut calling_lanes = Vec::new();
            for entry in new.into_iter().rev() {
                let calls = entry.message().map(|message| message.calls()).unwrap_or_default();
                for call in calls.iter().filter(|call| known.contains(call_mark(&call.id))) {
                    renames.push((call.id.clone(), fresh_call_id(environment.random())));
                }
                if !calls.is_empty() && !entry.lane.is_main() && !calling_lanes.contains(&&entry.lane) {
                    calling_lanes.push(&entry.lane);
                }
                if let Some(kind) = copy(&entry.kind, &renames) {
                    context.adopt(entry, kind, environment)?;
                }
            }
            let mut sources = calling_lanes.into_iter().map(|lane| other.lane(lane));
            sources.try_for_each(|source| context.close_abandoned_calls(&source, &renames, environment))
        })
    }

    /// New input leaves a paused child's calls open for good. Their copies must not pass for calls that are still
    /// to run, since how far they came is not copied.
    fn close_abandoned_calls(
        &mut self,
        source: &Branch,
        renames: &Renames,
        environment: &dyn Environment,
    ) -> Result<()> {
        for open in source.open_calls() {
            let id = new_id(&open.call.id, renames).unwrap_or(&open.call.id);
            if self.lane(source.lane()).is_open(id, &self.log) {
                let result = renamed(&open.closing_result(), renames);
                self.push(source.lane(), EntryKind::Message(result, None), environment)?;
            }
        }
        Ok(())
    }

    fn adopt(&mut self, source: &Entry, kind: EntryKind, environment: &dyn Environment) -> Result<()> {
        match kind.message().map(|message| message.result()) {
            // Both branches went on from the same call, and ours has its own result.
            Some(Some(result)) if !self.lane(&source.lane).is_open(&result.call_id, &self.log) => {
                return Ok(());
            }
            Some(None) => self.close_before_message(&source.lane, true, environment)?,
            _ => {}
        }
        let (id, lane) = (self.next_id(environment), source.lane.clone());
        self.advance(Entry::new(id, self.head.clone(), lane, source.date, Some(source.identity), kind))
    }
}

/// `None` for what only concerned the other branch's own runs.
fn copy(kind: &EntryKind, renames: &Renames) -> Option<EntryKind> {
    Some(match kind {
        EntryKind::Message(message, info) => EntryKind::Message(renamed(message, renames), info.clone()),
        EntryKind::Shortened { shown, original } => EntryKind::Shortened {
            shown: with_new_hint(&renamed(shown, renames), shown),
            original: renamed(original, renames),
        },
        EntryKind::Child(child) => {
            let id = new_id(&child.id, renames).unwrap_or(&child.id).clone();
            EntryKind::Child(Rc::new(Child {
                id,
                key: child.key.clone(),
                name: child.name.clone(),
                lane: child.lane.clone(),
            }))
        }
        EntryKind::Spend(_) => kind.clone(),
        _ => return None,
    })
}

fn renamed(message: &SharedMessage, renames: &Renames) -> SharedMessage {
    let mut ids = message.calls().iter().map(|call| &call.id).chain(message.result().map(|it| &it.call_id));
    if !ids.any(|id| new_id(id, renames).is_some()) {
        return message.clone();
    }
    let rename = |id: &mut String| *id = new_id(id, renames).unwrap_or(id).clone();
    let mut message = Message::clone(message);
    match &mut message.role {
        Role::Assistant(reply) => reply.calls.iter_mut().for_each(|call| rename(&mut call.id)),
        Role::Tool(result) => rename(&mut result.call_id),
        Role::System(_) | Role::User(_) => {}
    }
    SharedMessage::new(message)
}

/// A shortened result names its call's id, for the model to unfold it by.
fn with_new_hint(renamed: &SharedMessage, before: &SharedMessage) -> SharedMessage {
    let mut message = Message::clone(renamed);
    if let (Role::Tool(result), Some(old)) = (&mut message.role, before.result()) {
        let text = match &mut result.content {
            Content::Text(text) => Some(text),
            Content::Parts(parts) => {
                parts.iter_mut().find_map(|part| if let Part::Text(text) = part { Some(text) } else { None })
            }
        };
        if let Some(text) = text {
            *text = substring::replace(text, &unfold_hint(&old.call_id), &unfold_hint(&result.call_id));
        }
    }
    SharedMessage::new(message)
}

fn new_id<'a>(id: &str, renames: &'a Renames) -> Option<&'a String> {
    renames.iter().rev().find(|(old, _)| old == id).map(|(_, new)| new)
}
