//! A reply that the provider goes on with when its connection breaks. Its id is in the history, so that a retry or a
//! resumed run picks it up, and does not pay for a second one.

use std::cell::Cell;
use std::rc::Rc;

use crate::error::{Code, Error};
use crate::event::{Warning, WarningCode};
use crate::history::{BackgroundReply, EntryKind};
use crate::json::fingerprint;
use crate::model::{Chain, Model};
use crate::run::LaneRun;
use crate::scope::Scopes;
use crate::wire::ChatRequest;

/// The model that has begun a reply to `request`, and so is asked first.
pub fn model_with_begun_reply<'a>(
    run: &LaneRun,
    chain: &'a Chain,
    request: &ChatRequest,
) -> Option<&'a Model> {
    run.branch().background_reply()?;
    let has_begun = |model: &&Rc<Model>| {
        BackgroundRequest::new(run, model, request).is_some_and(|it| it.begun_reply().is_some())
    };
    chain.iter().find(has_begun).map(|model| &**model)
}

/// Call if no model can pick a reply up. Where one was begun, another is now paid for.
pub fn warn_of_lost_reply(run: &LaneRun, model: &Model) {
    if run.branch().background_reply().is_some() {
        let message = "a background reply was not picked up, since it was begun for another model or request";
        run.warn(Warning::new(WarningCode::SettingChanged, message), model.id());
    }
}

/// One request to a model whose replies can be picked up again.
pub struct BackgroundRequest {
    run: LaneRun,
    key: String,
    scopes: Scopes,
    /// Whether this attempt has reached the reply.
    has_reply: Cell<bool>,
}

impl BackgroundRequest {
    /// `None` for any other model.
    pub fn new(run: &LaneRun, model: &Model, request: &ChatRequest) -> Option<Self> {
        let mut key = fingerprint(fingerprint(0, model.resumable_at()?.as_bytes()), model.id().as_bytes());
        // A step's reply is wanted even if a hook now words the request otherwise. A summary must be of this very text.
        if let Some(material) =
            request.messages.last().and_then(|it| it.content()).filter(|_| !request.is_step)
        {
            key = fingerprint(key, material.text().as_bytes());
        }
        Some(Self {
            run: run.clone(),
            key: format!("{key:x}"),
            scopes: request.scopes(),
            has_reply: Cell::new(false),
        })
    }

    /// The reply that the provider has begun for it, if there is one.
    pub fn begun_reply(&self) -> Option<Rc<BackgroundReply>> {
        self.run.branch().background_reply().filter(|reply| reply.key == self.key)
    }

    /// Stores the id at once, while the reply goes on.
    pub fn record(&self, id: &str) {
        self.has_reply.set(true);
        if self.begun_reply().is_none_or(|reply| reply.id != id) {
            let reply =
                BackgroundReply { id: id.to_owned(), key: self.key.clone(), scopes: self.scopes.clone() };
            self.run.record(EntryKind::Background(Rc::new(reply)));
            self.run.state().start_flush();
        }
    }

    /// Gives the reply up if it has failed itself, and keeps it if only the way to it has.
    pub fn note_failure(&self, error: &Error) {
        let is_of_connection = matches!(error.code(), Code::Network | Code::Timeout)
            || (error.status().is_some() && !self.has_reply.get());
        if !is_of_connection && self.begun_reply().is_some() {
            self.run.record(EntryKind::Spend(Rc::default()));
        }
    }
}
