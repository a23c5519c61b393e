//! A run whose history its client keeps. Labels and waiting calls do not come back with that history, so the run
//! must make none that the next run would need.

use crate::error::{Code, Error, Result};
use crate::history::{Entry, EntryKind};
use crate::scope::Scopes;

/// `own` are the labels that every run of the conversation gets anew.
pub fn check(entry: &Entry, own: &Scopes) -> Result<()> {
    let labels = match &entry.kind {
        EntryKind::Wait(wait) if wait.needs_approval => {
            return Err(needs_store("a call waits for an approval"));
        }
        EntryKind::Wait(_) if !entry.lane.is_main() => {
            return Err(needs_store("a sub-agent's call waits for a result"));
        }
        EntryKind::RunStart(terms) => Some(&terms.scopes),
        _ => entry.shown().map(|message| &message.scopes),
    };
    match labels.and_then(|labels| labels.beyond(own)) {
        Some(label) => Err(needs_store(&format!("data has the label \"{label}\""))),
        None => Ok(()),
    }
}

fn needs_store(reason: &str) -> Error {
    let message = format!(
        "createHandler needs a store, since {reason}: a client's history cannot be trusted with that"
    );
    Error::new(Code::InvalidConfig, message)
}
