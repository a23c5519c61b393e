//! Appends what another branch has and ours lacks.

use std::collections::HashMap;
use std::rc::Rc;

use super::{Body, Branch, Child, Context, Entry, fresh_call_id};
use crate::error::Result;
use crate::host::Environment;
use crate::json::fingerprint;
use crate::message::{Message, Role, SharedMessage};

/// Pairs of a call's id on the other branch and on ours.
type Renames = Vec<(String, String)>;

impl Context {
    /// Folds stay behind, and what they cover comes whole. So does a step that is unfinished over there: a
    /// later merge brings it with its results.
    pub fn merge(&mut self, other: &Branch, environment: &dyn Environment) -> Result<()> {
        self.ensure_idle()?;
        // The identities of our entries, and the hashes of our calls' ids.
        let mut known = HashMap::new();
        for entry in self.branch().all_entries() {
            known.insert(entry.identity(), entry.id.position);
            for call in entry.message().map(|message| message.calls()).unwrap_or_default() {
                known.insert(fingerprint(0, call.id.as_bytes()), entry.id.position);
            }
        }
        let is_reply = |entry: &&Entry| entry.message().is_some_and(|message| message.assistant().is_some());
        let unfinished = other.entries().find(is_reply).filter(|_| !other.open_calls().is_empty());
        let end = unfinished.map_or(usize::MAX, |reply| reply.id.position);
        let is_new = |entry: &&Entry| entry.id.position < end && !known.contains_key(&entry.identity());
        let new: Vec<_> = other.all_entries().filter(is_new).collect();

        let mut renames = Renames::new();
        for entry in new.into_iter().rev() {
            for call in entry.message().map(|message| message.calls()).unwrap_or_default() {
                if known.contains_key(&fingerprint(0, call.id.as_bytes())) {
                    renames.push((call.id.clone(), fresh_call_id(environment.random())));
                }
            }
            if let Some(body) = copy(&entry.body, &renames) {
                self.adopt(entry, body, environment);
            }
        }
        Ok(())
    }

    fn adopt(&mut self, source: &Entry, body: Body, environment: &dyn Environment) {
        match body.message().map(|message| message.result()) {
            // Both branches went on from the same call, and ours has its own result.
            Some(Some(result)) if !self.branch().in_lane(source.lane.clone()).is_open(&result.call_id) => {
                return;
            }
            Some(None) if source.lane.is_main() => self.close_calls(&source.lane, environment),
            _ => {}
        }
        let (id, lane) = (self.next_id(environment), source.lane.clone());
        self.advance(Entry {
            id,
            parent: None,
            lane,
            date: source.date,
            origin: Some(source.identity()),
            body,
        });
    }
}

/// `None` for what only concerned the other branch's own runs.
fn copy(body: &Body, renames: &Renames) -> Option<Body> {
    Some(match body {
        Body::Message(message, turn) => Body::Message(renamed(message, renames), turn.clone()),
        Body::Shortened { shown, original } => {
            Body::Shortened { shown: renamed(shown, renames), original: renamed(original, renames) }
        }
        Body::Child(child) => {
            let id = new_id(&child.id, renames).unwrap_or(&child.id).clone();
            Body::Child(Rc::new(Child { id, lane: child.lane.clone() }))
        }
        Body::Spend(_) => body.clone(),
        Body::Fold(_) | Body::RunStart(_) | Body::CallStart { .. } | Body::RunEnd => return None,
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

fn new_id<'a>(id: &str, renames: &'a Renames) -> Option<&'a String> {
    renames.iter().rev().find(|(old, _)| old == id).map(|(_, new)| new)
}
