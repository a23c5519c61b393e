//! Appends what another branch has and ours lacks.

use std::rc::Rc;

use super::calls::call_mark;
use super::view::unfold_hint;
use super::{Body, Branch, Child, Context, Entry, Phase, fresh_call_id};
use crate::error::Result;
use crate::host::Environment;
use crate::json::Positions;
use crate::message::{Content, Message, Part, Role, SharedMessage};

/// Pairs of a call's id on the other branch and on ours.
type Renames = Vec<(String, String)>;

impl Context {
    /// Folds stay behind, and what they cover comes whole. So does a step that is unfinished over there: a
    /// later merge brings it with its results.
    pub fn merge(&mut self, other: &Branch, environment: &dyn Environment) -> Result<()> {
        self.ensure_idle()?;
        // The identities of our entries, and the hashes of our calls' ids.
        let mut known = Positions::default();
        for entry in self.branch().all_entries() {
            known.insert(entry.identity, entry.id.position);
            for call in entry.message().map(|message| message.calls()).unwrap_or_default() {
                known.insert(call_mark(&call.id), entry.id.position);
            }
        }
        let is_reply = |entry: &&Entry| entry.message().is_some_and(|message| message.assistant().is_some());
        let unfinished = other.entries().find(is_reply).filter(|_| !other.open_calls().is_empty());
        let at_work = other.unfinished_children().into_iter().map(|child| child.lane.clone());
        let at_work: Vec<_> =
            at_work.filter(|lane| other.in_lane(lane.clone()).progress().phase != Phase::Ended).collect();
        let end = unfinished.map_or(usize::MAX, |reply| reply.id.position);
        let is_new = |entry: &&Entry| {
            let is_at_work = at_work.iter().any(|lane| entry.lane.is_within(lane) || entry.opens(lane));
            entry.id.position < end && !is_at_work && !known.contains_key(&entry.identity)
        };
        let new: Vec<_> = other.all_entries().filter(is_new).collect();

        self.atomically(|context| {
            let mut renames = Renames::new();
            let mut calling_lanes = Vec::new();
            for entry in new.into_iter().rev() {
                let calls = entry.message().map(|message| message.calls()).unwrap_or_default();
                for call in calls.iter().filter(|call| known.contains_key(&call_mark(&call.id))) {
                    renames.push((call.id.clone(), fresh_call_id(environment.random())));
                }
                if !calls.is_empty() && !entry.lane.is_main() && !calling_lanes.contains(&&entry.lane) {
                    calling_lanes.push(&entry.lane);
                }
                if let Some(body) = copy(&entry.body, &renames) {
                    context.adopt(entry, body, environment)?;
                }
            }
            let mut sources = calling_lanes.into_iter().map(|lane| other.in_lane(lane.clone()));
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
            if self.branch().in_lane(source.lane().clone()).is_open(id) {
                let result = renamed(&open.closing_result(), renames);
                self.push(source.lane(), Body::Message(result, None), environment)?;
            }
        }
        Ok(())
    }

    fn adopt(&mut self, source: &Entry, body: Body, environment: &dyn Environment) -> Result<()> {
        match body.message().map(|message| message.result()) {
            // Both branches went on from the same call, and ours has its own result.
            Some(Some(result)) if !self.branch().in_lane(source.lane.clone()).is_open(&result.call_id) => {
                return Ok(());
            }
            Some(None) => self.make_way(&source.lane, true, environment)?,
            _ => {}
        }
        let (id, lane) = (self.next_id(environment), source.lane.clone());
        self.advance(Entry::new(id, self.head.clone(), lane, source.date, Some(source.identity), body))
    }
}

/// `None` for what only concerned the other branch's own runs.
fn copy(body: &Body, renames: &Renames) -> Option<Body> {
    Some(match body {
        Body::Message(message, turn) => Body::Message(renamed(message, renames), turn.clone()),
        Body::Shortened { shown, original } => Body::Shortened {
            shown: with_new_hint(&renamed(shown, renames), shown),
            original: renamed(original, renames),
        },
        Body::Child(child) => {
            let id = new_id(&child.id, renames).unwrap_or(&child.id).clone();
            Body::Child(Rc::new(Child {
                id,
                key: child.key.clone(),
                name: child.name.clone(),
                lane: child.lane.clone(),
            }))
        }
        Body::Spend(_) => body.clone(),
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
            *text = text.replace(&unfold_hint(&old.call_id), &unfold_hint(&result.call_id));
        }
    }
    SharedMessage::new(message)
}

fn new_id<'a>(id: &str, renames: &'a Renames) -> Option<&'a String> {
    renames.iter().rev().find(|(old, _)| old == id).map(|(_, new)| new)
}
