//! A run whose history its client keeps. Labels and waiting calls do not come back with that history, and the client
//! could forge an approval. So the run must make nothing of the kind that the next run would need.

use crate::error::{Error, Result, invalid_config};
use crate::history::{Entry, EntryKind};
use crate::scope::Scopes;

/// Something that works only with a history that is kept on our side.
pub struct StoreNeed {
    /// As in `the tool "pay" needs approval`.
    pub reason: String,
    pub is_about_labels: bool,
}

impl StoreNeed {
    pub fn to_error(&self) -> Error {
        needs_store(&self.reason)
    }
}

/// The last line of defence, since it sees all that is written. `own` are the labels that every run of the
/// conversation gets anew.
pub fn check_entry(entry: &Entry, own: &Scopes) -> Result<()> {
    let labels = match &entry.kind {
        EntryKind::Wait(wait) if wait.needs_approval => {
            return Err(needs_store("a call waits for an approval"));
        }
        EntryKind::Wait(_) if !entry.lane.is_main() => {
            return Err(needs_store("a sub-agent's call waits for a result"));
        }
        EntryKind::RunStart(start) => Some(&start.scopes),
        _ => entry.shown().map(|message| &message.scopes),
    };
    labels.map_or(Ok(()), |labels| check_labels(labels, own))
}

pub fn check_labels(labels: &Scopes, own: &Scopes) -> Result<()> {
    match labels.beyond(own) {
        Some(label) => Err(needs_store(&format!("data has the label \"{label}\""))),
        None => Ok(()),
    }
}

fn needs_store(reason: &str) -> Error {
    invalid_config(format!(
        "createHandler needs a store, since {reason}: a client's history cannot be trusted with that"
    ))
}
